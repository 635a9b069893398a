#pragma once

#include <cstddef>

#include "core/encode_plan.hpp"
#include "core/model.hpp"
#include "core/runtime/piece_queue.hpp"
#include "core/runtime/shared_work.hpp"
#include "core/runtime/slice.hpp"
#include "core/task_context.hpp"
#include "tokenizers/batch/batch_piece.hpp"

namespace tokserve::core {

// Has idle workers encode the pieces of a batch ahead of its encoder.
class SpreadEncoding final : public SharedWork {
 public:
  // Handing a piece over takes a few microseconds, and encoding it a few hundred.
  static constexpr std::size_t kPieceBytes = 128 * kKiB;

  // What it is given must outlive it. At most `pieces_ahead` pieces exist at a time.
  SpreadEncoding(Model& model, const tokenizers::BatchInput& input, const EncodePlan& plan,
                 std::size_t pieces_ahead);

  // Takes the encoder, which has been started, to its end.
  void encode(tokenizers::BatchEncoder& encoder, TaskContext& context);

  [[nodiscard]] std::size_t allocated_bytes() const noexcept { return pieces_.allocated_bytes(); }

 private:
  using Pieces = PieceQueue<tokenizers::BatchPiece>;

  bool help(Slice& slice) noexcept override;
  [[nodiscard]] Pieces::Outcome encode_piece(const tokenizers::StepResources& resources,
                                             const auto& should_stop) noexcept;

  Model& model_;
  const EncodePlan& plan_;
  tokenizers::BatchCutter cutter_;
  Pieces pieces_;
};

}  // namespace tokserve::core

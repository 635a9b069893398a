#pragma once

#include <cstddef>
#include <exception>

#include "base/output.hpp"
#include "core/json/answer_writer.hpp"
#include "core/runtime/piece_queue.hpp"
#include "core/runtime/shared_work.hpp"
#include "core/runtime/slice.hpp"
#include "core/task_context.hpp"

namespace tokserve::api {

// Has idle workers write the next parts of a long answer, also while the one before is being sent.
class SpreadAnswer final : public core::SharedWork {
 public:
  // `writer` has been started. A part ends at about `part_bytes`, if not before, and at most
  // `parts_ahead` are kept besides the one that was handed out.
  SpreadAnswer(const core::AnswerWriter& writer, std::size_t part_bytes, std::size_t parts_ahead);

  // Puts the next part in `out`, which must be empty, and returns whether it is the last.
  [[nodiscard]] bool next_part(Output& out, core::TaskContext& context);

  [[nodiscard]] std::size_t allocated_bytes() const noexcept { return pieces_.allocated_bytes(); }

 private:
  struct Piece {
    core::AnswerWriter writer;
    std::size_t steps_left = 0;
    Output out;
    std::exception_ptr error;

    [[nodiscard]] std::size_t allocated_bytes() const noexcept { return out.allocated_bytes(); }
  };
  using Pieces = core::PieceQueue<Piece>;

  bool help(core::Slice& slice) noexcept override;
  void plan_pieces(core::TaskContext& context);
  [[nodiscard]] bool write(Piece& piece, const auto& should_stop) const noexcept;

  core::AnswerWriter planner_;  // It stands where the next piece starts.
  bool is_all_planned_ = false;
  std::size_t part_bytes_;
  Pieces pieces_;
};

}  // namespace tokserve::api

#pragma once

#include <cstddef>
#include <vector>

#include "tokenizers/batch/batch_encoder.hpp"
#include "tokenizers/encoding/cuts.hpp"
#include "tokenizers/encoding/sequence_encoder.hpp"

namespace tokserve::tokenizers {

// Some of a batch's text, which any thread can encode ahead of the batch's encoder. That then
// adopts the tokens, and alone makes rows and reports errors. So a piece never changes a result,
// and may leave out whatever it likes: the encoder does that for itself.
class BatchPiece {
 public:
  // A sequence, or its text between two safe cuts.
  struct Stretch {
    std::size_t sequence = 0;  // Twice its sample's index, and one more for a second sequence.
    std::size_t begin = 0;
    std::size_t end = 0;  // SIZE_MAX for the end of the sequence.
    SequenceEncoder encoder;
    std::size_t first_token = 0;
    std::size_t end_token = 0;
  };

  // As BatchEncoder::step(), but it ends early where that would throw or ask its guard.
  bool step(const StepResources& resources, std::size_t bytes) noexcept;

  // Hands out the first stretch that does not begin before this place, or null if none is left.
  // The piece must be complete.
  [[nodiscard]] const Stretch* seek(std::size_t sequence, std::size_t position) noexcept;
  void pass_stretch() noexcept { ++passed_; }
  [[nodiscard]] bool is_used_up() const noexcept { return passed_ == encoded_; }
  [[nodiscard]] const Tokens& tokens() const noexcept { return tokens_; }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return tokens_.allocated_bytes() + stretches_.capacity() * sizeof(Stretch);
  }

 private:
  friend class BatchCutter;

  const Pipeline* pipeline_ = nullptr;
  EncodeOptions options_;
  std::vector<Stretch> stretches_;
  std::size_t encoded_ = 0;  // How many of them.
  std::size_t passed_ = 0;
  Tokens tokens_;
};

// Cuts a batch into pieces, in the order that its encoder needs them.
class BatchCutter {
 public:
  // It takes what the encoder does, and the `bytes` of its steps. A piece has about `piece_bytes`.
  BatchCutter(const Tokenizer& tokenizer, const BatchInput& input, const EncodeOptions& options,
              const Truncation& truncation, std::size_t step_bytes,
              std::size_t piece_bytes) noexcept;

  [[nodiscard]] bool is_done() const noexcept { return sequence_ == 2 * input_.samples.size(); }
  // Makes `piece` the next one, reusing its memory.
  void cut(BatchPiece& piece);

 private:
  // These return the bytes of work that they added.
  [[nodiscard]] std::size_t add_stretch(BatchPiece& piece, std::size_t room);
  [[nodiscard]] std::size_t add_blocks(BatchPiece& piece, std::span<const std::string_view> text,
                                       std::size_t room);

  const Pipeline& pipeline_;
  const BatchInput& input_;
  EncodeOptions options_;
  Truncation truncation_;
  std::size_t step_bytes_;
  std::size_t piece_bytes_;

  std::size_t sequence_ = 0;
  Cut cut_;
};

}  // namespace tokserve::tokenizers

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tokenizers/batch/encoded_batch.hpp"
#include "tokenizers/batch/truncation.hpp"

namespace tokserve::tokenizers {

// A sample whose tokens are the last of its batch: those of its first sequence, then its second's.
struct EncodedSample {
  std::uint32_t index = 0;
  bool is_pair = false;
  bool pre_split = false;
  std::array<std::span<const std::string_view>, 2> texts;
  Lengths lengths{};
};

// Cuts samples into rows, one at a time: two short sequences can have millions of windows.
// For a batch, call start(); for each sample add_sample(), and add_row() while has_rows(); and then
// finish().
class RowMaker {
 public:
  void start(const Tokenizer& tokenizer, const EncodeOptions& options, EncodedBatch& batch);

  // Truncates the sample and finishes its offsets. Throws InputError.
  void add_sample(const EncodedSample& sample, const Truncation& truncation, EncodedBatch& batch);
  [[nodiscard]] bool has_rows() const noexcept { return next_row_ < row_count_; }
  void add_row(EncodedBatch& batch);

  // Throws InputError if padding makes the rows too long.
  void finish(const Padding& padding, EncodedBatch& batch) const;

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return windows_[0].allocated_bytes() + windows_[1].allocated_bytes();
  }

 private:
  void count_tokens(const std::array<Windows, 2>& windows, const Layout& layout,
                    EncodedBatch& batch) const;
  void finish_offsets(const EncodedSample& sample, std::size_t input, Span tokens,
                      EncodedBatch& batch);
  void check_output(__uint128_t tokens) const;

  EncodeOptions options_;
  std::size_t longest_first_row_ = 0;

  EncodedBatch::Row row_{};
  std::array<Buffer<EncodedBatch::Window>, 2> windows_;
  std::size_t leading_input_ = 0;  // The one that stands first in the row.
  std::size_t row_count_ = 0;
  std::size_t next_row_ = 0;
};

}  // namespace tokserve::tokenizers

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "tokenizers/batch/batch_encoder.hpp"

namespace tokserve::core {

// Counts the tokens of a prefix and a slice of text by encoding them as one text, in steps.
class TokenCounter {
 public:
  TokenCounter();
  TokenCounter(const TokenCounter&) = delete;
  TokenCounter& operator=(const TokenCounter&) = delete;

  // The tokenizer, the prefix and the slices must outlive the use.
  void start(const tokenizers::Tokenizer& tokenizer, const tokenizers::EncodeOptions& options, std::string_view prefix,
             tokenizers::ScratchGuard guard);

  // Does one step. If that is not enough it gives nothing, and goes on when it is asked about the
  // same slice again. It remembers its last answer.
  [[nodiscard]] std::optional<std::size_t> count(std::string_view slice,
                                                 const tokenizers::StepResources& resources);
  // Of the last answer.
  void append_ids(Buffer<tokenizers::TokenId>& ids) const;

  // Since start(), without the prefix.
  [[nodiscard]] std::size_t encoded_bytes() const noexcept { return encoded_bytes_; }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return encoder_.allocated_bytes() + joined_.capacity();
  }

 private:
  void begin(std::string_view slice);

  const tokenizers::Tokenizer* tokenizer_ = nullptr;
  tokenizers::EncodeOptions options_;
  std::string_view prefix_;
  tokenizers::ScratchGuard guard_;

  std::optional<std::string_view> slice_;
  bool is_counted_ = false;
  std::size_t encoded_bytes_ = 0;
  std::string joined_;
  tokenizers::BatchInput input_;
  tokenizers::BatchEncoder encoder_;
};

}  // namespace tokserve::core

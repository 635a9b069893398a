#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "core/task_context.hpp"
#include "tokenizers/batch/batch_encoder.hpp"

namespace tokserve::core {

// Counts the tokens of a prefix and a slice of text by encoding them as one text.
class TokenCounter {
 public:
  TokenCounter();
  TokenCounter(const TokenCounter&) = delete;
  TokenCounter& operator=(const TokenCounter&) = delete;

  // All but the options must outlive the use, and so must the slices.
  void start(Model& model, const tokenizers::EncodeOptions& options, std::string_view prefix,
             TaskContext& context);

  // It may pause. It remembers its last answer.
  [[nodiscard]] std::size_t count(std::string_view slice);
  // Of the last answer.
  void append_ids(Buffer<tokenizers::TokenId>& ids) const;

  // Since start(), without the prefix.
  [[nodiscard]] std::size_t encoded_bytes() const noexcept { return encoded_bytes_; }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return encoder_.allocated_bytes() + joined_.capacity();
  }

 private:
  Model* model_ = nullptr;
  tokenizers::EncodeOptions options_;
  std::string_view prefix_;
  TaskContext* context_ = nullptr;

  std::optional<std::string_view> counted_;
  std::size_t encoded_bytes_ = 0;
  std::string joined_;
  tokenizers::BatchInput input_;
  tokenizers::BatchEncoder encoder_;
};

}  // namespace tokserve::core

#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "core/json/reader.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve::core {

// The most memory that decoding so many tokens takes: a decoder holds a string for each, and its
// input and output at once.
[[nodiscard]] constexpr std::size_t decoding_bytes(std::size_t tokens,
                                                   std::size_t spelled_bytes) noexcept {
  return tokens * sizeof(std::string) + 3 * spelled_bytes;
}

// The ids of a request to decode, in any dialect: one list of them, or a batch of lists.
class IdRows {
 public:
  // What becomes of an id that the tokenizer cannot decode.
  enum class Unknown { kRefused, kDropped };

  // Checks every id, since an error cannot follow the first part of an answer. Throws InputError.
  void read(JsonValue body, std::string_view field, const tokenizers::Tokenizer& tokenizer,
            std::size_t max_batch, Unknown unknown = Unknown::kRefused);
  // The same for the value of the field itself.
  void read(chat::Value ids, std::string_view field, const tokenizers::Tokenizer& tokenizer);
  // The same where a batch will not do.
  void read_one_row(JsonValue body, std::string_view field, const tokenizers::Tokenizer& tokenizer);

  [[nodiscard]] bool is_batch() const noexcept { return is_batch_; }
  [[nodiscard]] std::size_t size() const noexcept { return row_ends_.size(); }
  [[nodiscard]] std::span<const tokenizers::TokenId> operator[](std::size_t row) const noexcept {
    const std::size_t begin = row == 0 ? 0 : row_ends_[row - 1];
    return {ids_.data() + begin, row_ends_[row] - begin};
  }

  // Of all tokens, as the vocabulary spells them.
  [[nodiscard]] std::size_t spelled_bytes() const noexcept { return spelled_bytes_; }
  // The most memory that decoding one row takes.
  [[nodiscard]] std::size_t most_decoding_bytes() const noexcept { return most_decoding_bytes_; }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return ids_.allocated_bytes() + row_ends_.allocated_bytes();
  }

 private:
  JsonValue start(JsonValue body, std::string_view field, Unknown unknown);
  void clear(Unknown unknown) noexcept;
  template <typename Value>
  void read_row(Value row, std::string_view name, const tokenizers::Tokenizer& tokenizer);

  Unknown unknown_ = Unknown::kRefused;
  bool is_batch_ = false;
  Buffer<tokenizers::TokenId> ids_;
  Buffer<std::size_t> row_ends_;
  std::size_t spelled_bytes_ = 0;
  std::size_t most_decoding_bytes_ = 0;
};

}  // namespace tokserve::core

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "base/offset.hpp"
#include "tokenizers/encoding/options.hpp"

namespace tokserve::tokenizers {

// Tokens, as parallel arrays. Offsets and word ids are empty unless they were tracked, and
// labels unless the text had any to give.
struct Tokens {
  // A token whose string is not the one that the vocabulary has for its id.
  struct Spelling {
    std::size_t index;
    std::string text;
  };

  Buffer<TokenId> ids;
  Buffer<Offset> offsets;
  Buffer<std::uint32_t> word_ids;
  Buffer<std::uint8_t> labels;      // 1 for a token that the model generates, else 0.
  std::vector<Spelling> spellings;  // In the order of their indexes.

  [[nodiscard]] std::size_t size() const noexcept { return ids.size(); }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;
  void clear() noexcept {
    ids.clear();
    offsets.clear();
    word_ids.clear();
    labels.clear();
    spellings.clear();
  }
  // Gives this label to the tokens that have none yet.
  void label_rest(bool is_labelled);
  // Appends the tokens in [begin, end) of `others`.
  void append(const Tokens& others, std::size_t begin, std::size_t end);
  // Removes the tokens in [begin, end).
  void erase(std::size_t begin, std::size_t end);
};

}  // namespace tokserve::tokenizers

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "base/offset.hpp"
#include "tokenizers/encoding/options.hpp"

namespace tokserve::tokenizers {

// Tokens, as parallel arrays. Offsets and word ids are empty unless they were tracked.
struct Tokens {
  // A token whose string is not the one that the vocabulary has for its id.
  struct Spelling {
    std::size_t index;
    std::string text;
  };

  Buffer<TokenId> ids;
  Buffer<Offset> offsets;
  Buffer<std::uint32_t> word_ids;
  std::vector<Spelling> spellings;  // In the order of their indexes.

  [[nodiscard]] std::size_t size() const noexcept { return ids.size(); }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;
  void clear() noexcept {
    ids.clear();
    offsets.clear();
    word_ids.clear();
    spellings.clear();
  }
  // Appends the tokens in [begin, end) of `others`.
  void append(const Tokens& others, std::size_t begin, std::size_t end);
  // Removes the tokens in [begin, end).
  void erase(std::size_t begin, std::size_t end);
};

}  // namespace tokserve::tokenizers

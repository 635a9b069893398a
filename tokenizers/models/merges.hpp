#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tokenizers/models/model.hpp"
#include "tokenizers/support/pages.hpp"

namespace tokserve {

struct Merge {
  TokenId left;
  TokenId right;
  TokenId result;
};

// BPE's merges. The pair of lowest rank merges first, and of equal pairs the leftmost.
class Merges {
 public:
  // A merge's rank is its place in the list; one that is listed twice has the later.
  // Throws LoadError if there are too many.
  explicit Merges(std::span<const Merge> list);

  // Merges `tokens` in place, in O(n log n).
  void apply(Buffer<WordToken>& tokens, ModelScratch& scratch) const;

 private:
  static constexpr unsigned kRankBits = 22;
  static constexpr std::uint32_t kNoRank = (1U << kRankBits) - 1;
  static constexpr std::size_t kShortWord = 48;

  [[nodiscard]] static std::uint64_t key_of(TokenId left, TokenId right) noexcept {
    return (std::uint64_t{left} << 21U | right) + 1;  // 0 is an empty slot.
  }
  // The slot that holds the key, or the empty one where it belongs.
  [[nodiscard]] std::size_t slot_for(std::uint64_t key) const noexcept;
  [[nodiscard]] std::uint32_t rank(TokenId left, TokenId right) const noexcept;

  void apply_to_short(Buffer<WordToken>& tokens) const;
  void apply_to_long(Buffer<WordToken>& tokens, ModelScratch& scratch) const;

  PageArray<std::uint64_t> slots_;  // A key, above its rank.
  unsigned hash_shift_;
  std::vector<TokenId> results_;  // By rank.
};

}  // namespace tokserve

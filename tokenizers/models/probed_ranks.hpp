#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/errors.hpp"
#include "base/hash.hpp"
#include "base/pages.hpp"
#include "tokenizers/support/pair_ranks.hpp"

namespace tokserve::tokenizers {

// PairRanks for loading: it is much quicker to build, and slower to ask. The list must outlive it.
class ProbedRanks {
 public:
  // Throws LoadError if there are too many.
  explicit ProbedRanks(std::span<const Merge> list)
      : list_(list), slots_(std::bit_ceil(list.size() * 3 / 2 + 1), false) {
    constexpr std::size_t kAhead = 16;
    if (list.size() >= PairRanks::kNoRank) throw LoadError("there are more than 4 million merges");
    for (std::size_t rank = 0; rank < list.size(); ++rank) {
      const Merge& later = list[std::min(rank + kAhead, list.size() - 1)];
      __builtin_prefetch(&slots_[home_of(PairRanks::key_of(later.left, later.right))]);
      const std::uint64_t key = PairRanks::key_of(list[rank].left, list[rank].right);
      slots_[slot_of(key)] = ~(key << PairRanks::kRankBits | rank);
    }
  }

  [[nodiscard]] std::uint32_t rank(TokenId left, TokenId right) const noexcept {
    return ~slots_[slot_of(PairRanks::key_of(left, right))] & PairRanks::kNoRank;
  }
  [[nodiscard]] TokenId result(std::uint32_t rank) const noexcept { return list_[rank].result; }

 private:
  [[nodiscard]] std::size_t home_of(std::uint64_t key) const noexcept {
    return hash_words(key, 0) & (slots_.size() - 1);
  }
  [[nodiscard]] std::size_t slot_of(std::uint64_t key) const noexcept {
    std::size_t i = home_of(key);
    while (slots_[i] != 0 && ~slots_[i] >> PairRanks::kRankBits != key)
      i = (i + 1) & (slots_.size() - 1);
    return i;
  }

  std::span<const Merge> list_;
  PageArray<std::uint64_t> slots_;  // A key above its rank, inverted so that 0 is empty.
};

}  // namespace tokserve::tokenizers

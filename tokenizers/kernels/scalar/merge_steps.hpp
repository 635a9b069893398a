#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tokenizers/kernels/merge_rounds.hpp"

namespace tokserve::tokenizers::scalar {

// What MergeRounds::run() asks for.
struct MergeSteps {
  static std::uint32_t least_of(const std::uint32_t* row, const std::uint32_t* last) noexcept {
    std::uint32_t least = Lane::kNoPair;
    for (; row <= last; row += Lane::kRow) {
      for (std::size_t i = 0; i < Lane::kRow; ++i) least = std::min(least, row[i]);
    }
    return least;
  }

  // Writes the rank of each queued pair to its target. Slots are asked for well before they are
  // read.
  static void rank_pairs(PairRanks::View ranks, PairQueue queue, std::uint32_t* pairs) noexcept {
    constexpr std::size_t kAhead = 128;
    std::array<const std::uint64_t*, kAhead> slots;
    for (std::size_t first = 0; first < queue.size; first += kAhead) {
      const std::size_t count = std::min(kAhead, queue.size - first);
      for (std::size_t i = 0; i < count; ++i) {
        slots[i] = ranks.slot_for(queue.keys[first + i]);
        __builtin_prefetch(slots[i]);
      }
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t target = queue.targets[first + i];
        pairs[target >> 8U] =
            PairRanks::rank_in(*slots[i], queue.keys[first + i]) << 8U | (target & 0xFFU);
      }
    }
  }
};

}  // namespace tokserve::tokenizers::scalar

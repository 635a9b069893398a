#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "chat/python/operators.hpp"

namespace tokserve::chat {

// A copy of the entries in the order of their keys, which is stable as Python's is. It is a merge
// sort in the arena, so its memory is charged, and keys that have no order cannot lead it astray.
[[nodiscard]] inline std::span<const DictEntry> sorted_by_key(Runtime& runtime,
                                                              std::span<const DictEntry> entries,
                                                              bool is_reversed = false) {
  const auto comes_first = [&](const DictEntry& one, const DictEntry& other) {
    runtime.spend();
    return compare(runtime, is_reversed ? Operator::kGreater : Operator::kLess, one.key, other.key);
  };
  const std::size_t size = entries.size();
  DictEntry* sorted = runtime.arena().allocate<DictEntry>(2 * size).data();
  DictEntry* spare = std::ranges::copy(entries, sorted).out;
  for (std::size_t run = 1; run < size; run *= 2) {
    for (std::size_t begin = 0; begin < size; begin += 2 * run) {
      DictEntry* const middle = sorted + std::min(begin + run, size);
      std::merge(sorted + begin, middle, middle, sorted + std::min(begin + 2 * run, size),
                 spare + begin, comes_first);
    }
    std::swap(sorted, spare);
  }
  return {sorted, size};
}

}  // namespace tokserve::chat

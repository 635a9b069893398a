// Every word passes here. Slots are found, and their memory asked for, well before they are read,
// so the waits overlap. No branch depends on whether a word is there.

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tokenizers/kernels/word_slots.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve::tokenizers::scalar {

// Writes `first` plus the place of each bit.
inline std::uint16_t* append_places(std::uint64_t bits, std::size_t first,
                                    std::uint16_t* out) noexcept {
  for (; bits != 0; bits &= bits - 1) {
    *out++ = static_cast<std::uint16_t>(first + static_cast<std::size_t>(std::countr_zero(bits)));
  }
  return out;
}

// try_home_slots(), for the words from `first` on. Vector code leaves it the last few.
inline std::uint16_t* try_home_slots_from(std::size_t first, WordHomes homes, const char* text,
                                          std::span<const Span> words, WordEntry* entries,
                                          std::uint16_t* others) noexcept {
  constexpr std::size_t kAhead = 64;
  for (; first < words.size(); first += kAhead) {
    const std::size_t count = std::min(kAhead, words.size() - first);
    std::array<WordKey, kAhead> keys;
    std::array<const WordSlot*, kAhead> slots;
    for (std::size_t i = 0; i < count; ++i) {
      const Span word = words[first + i];
      keys[i] = short_key(text + word.begin, word.size());
      slots[i] = homes[keys[i]];
      __builtin_prefetch(slots[i]);
    }
    std::uint64_t away = 0;
    for (std::size_t i = 0; i < count; ++i) {
      entries[first + i] = slots[i]->entry;
      away |= (slots[i]->key == keys[i] ? std::uint64_t{0} : 1) << i;
    }
    others = append_places(away, first, others);
  }
  return others;
}

}  // namespace tokserve::tokenizers::scalar

// The layout of the word cache's table, which kernels read and WordTable fills.

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/hash.hpp"
#include "tokenizers/kernels/word_entry.hpp"

namespace tokserve::tokenizers {

inline constexpr std::size_t kLongestWordKey = 15;
inline constexpr std::size_t kMostHomeSlotWords = 2048;  // For one call of a kernel.

struct WordKey {
  std::uint64_t low;
  std::uint64_t high;  // Never 0.

  [[nodiscard]] bool operator==(const WordKey& other) const noexcept {
    return ((low ^ other.low) | (high ^ other.high)) == 0;
  }
  // Only its top bits are good. Its products are of 32 bits, which vector code can do.
  [[nodiscard]] std::uint32_t hash() const noexcept {
    const auto part = [](std::uint64_t half, std::size_t i) {
      return static_cast<std::uint32_t>(half >> 32 * (i % 2)) * kFactors[i];
    };
    return part(low, 0) + part(low, 1) + part(high, 2) + part(high, 3);
  }
  static constexpr std::array<std::uint32_t, 4> kFactors = {0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D,
                                                            0x27D4EB2F};
};

struct WordSlot {
  WordKey key;  // All zero in an empty slot.
  WordEntry entry;
};

// Where each key belongs.
struct WordHomes {
  WordSlot* slots;
  unsigned shift;

  [[nodiscard]] WordSlot* operator[](const WordKey& key) const noexcept {
    return slots + (key.hash() >> shift);
  }
  [[nodiscard]] WordSlot* beside(const WordSlot* slot) const noexcept {
    return slots + (static_cast<std::size_t>(slot - slots) ^ 1U);
  }
};

inline constexpr auto kWordKeyFillings = [] {
  std::array<WordKey, kLongestWordKey + 2> fillings{};
  for (std::size_t size = 0; size < fillings.size(); ++size) {
    const __uint128_t filling = ~__uint128_t{0} << 8 * (size % (kLongestWordKey + 1));
    fillings[size] = {static_cast<std::uint64_t>(filling),
                      static_cast<std::uint64_t>(filling >> 64U)};
  }
  return fillings;
}();

// The word, filled up with a byte that UTF-8 never has. A word that is too long for that gets a
// key that no slot has. 16 bytes can be read at `bytes`.
[[nodiscard]] inline WordKey short_key(const char* bytes, std::size_t size) noexcept {
  static_assert(std::endian::native == std::endian::little);
  const WordKey& filling = kWordKeyFillings[std::min(size, kLongestWordKey + 1)];
  return {load_word(bytes) | filling.low, load_word(bytes + 8) | filling.high};
}

}  // namespace tokserve::tokenizers

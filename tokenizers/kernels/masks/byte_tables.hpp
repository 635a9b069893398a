// For instruction sets that cannot compress a vector: shuffles, by eight bits of a mask.

#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace tokserve::tokenizers::masks {

// The place of each bit, twice. As numbers, spans that touch are a start and then each end twice.
inline constexpr auto kPlacesTwice = [] {
  std::array<std::array<std::uint8_t, 16>, 256> table{};
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    for (std::size_t rest = bits, i = 0; rest != 0; rest &= rest - 1, i += 2) {
      table[bits][i] = table[bits][i + 1] = static_cast<std::uint8_t>(std::countr_zero(rest));
    }
  }
  return table;
}();

// For each set of bytes to drop, the shuffle that moves the others to the front.
inline constexpr auto kPackings = [] {
  std::array<std::array<std::uint8_t, 8>, 256> packings{};
  for (std::size_t dropped = 0; dropped < packings.size(); ++dropped) {
    std::size_t size = 0;
    for (std::uint8_t i = 0; i < 8; ++i) {
      if ((dropped >> i & 1U) == 0) packings[dropped][size++] = i;
    }
  }
  return packings;
}();

}  // namespace tokserve::tokenizers::masks

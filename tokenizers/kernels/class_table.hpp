#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "base/utf8.hpp"
#include "tokenizers/unicode/code_point_map.hpp"

namespace tokserve::tokenizers {

// Up to eight classes of characters, as a flag each.
class ClassTable {
 public:
  using Flags = std::uint8_t;

  void add(const CodePointSet& members, Flags flag);

  [[nodiscard]] Flags operator[](char32_t code) const noexcept { return flags_[code]; }

  // For a character that is not ASCII. Its first two bytes mostly tell, which spares decoding it.
  [[nodiscard]] Flags of_sequence(const char* at) const noexcept {
    std::uint16_t two_bytes = 0;
    std::memcpy(&two_bytes, at, sizeof two_bytes);
    const Flags flags = by_two_bytes_[two_bytes & kTwoBytesMask];
    if (flags == kMixed) [[unlikely]]
      return flags_[utf8::decode(at).code];
    return flags;
  }

  // For the class of one flag: by low nibble, a bit for each high nibble.
  [[nodiscard]] const std::uint8_t* ascii_rows(Flags flag) const noexcept {
    return ascii_rows_[static_cast<std::size_t>(std::countr_zero(flag))].data();
  }

 private:
  static constexpr Flags kMixed = 0xFF;
  static constexpr std::size_t kTwoBytesMask = 0x3F3F;

  CodePointMap<Flags> flags_;
  std::vector<Flags> by_two_bytes_ = std::vector<Flags>(kTwoBytesMask + 1);
  std::array<std::array<std::uint8_t, 16>, 8> ascii_rows_{};
};

}  // namespace tokserve::tokenizers

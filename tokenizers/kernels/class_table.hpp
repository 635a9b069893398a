#pragma once

#include <array>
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
  static constexpr Flags kMixed = 0xFF;  // Of characters that differ.
  static constexpr char32_t kPlaneSize = 0x10000;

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

  // By the low six bits of a first byte, the flags of all characters that have it.
  [[nodiscard]] const Flags* by_lead() const noexcept { return by_lead_.data(); }
  // The flags of each code point below kPlaneSize. Three bytes more can be read.
  [[nodiscard]] const Flags* first_plane() const noexcept { return first_plane_.data(); }

 private:
  static constexpr std::size_t kTwoBytesMask = 0x3F3F;

  CodePointMap<Flags> flags_;
  std::vector<Flags> by_two_bytes_ = std::vector<Flags>(kTwoBytesMask + 1);
  std::array<Flags, 64> by_lead_{};
  std::vector<Flags> first_plane_ = std::vector<Flags>(kPlaneSize + 3);
};

}  // namespace tokserve::tokenizers

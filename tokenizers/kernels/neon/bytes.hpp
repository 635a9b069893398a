#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tokenizers/kernels/ascii_map.hpp"
#include "tokenizers/kernels/byte_set.hpp"
#include "tokenizers/kernels/masks/mask.hpp"
#include "tokenizers/kernels/neon/vectors.hpp"
#include "tokenizers/kernels/scalar/home_slots.hpp"
#include "tokenizers/kernels/scalar/scalar.hpp"

namespace tokserve::tokenizers::neon {

// The members among 64 bytes.
inline masks::Mask members(const ByteSet& set, const char* text) noexcept {
  const uint8x16x2_t rows = vld1q_u8_x2(set.rows());
  const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U));
  return bits_where(load_dealt(text), [&](uint8x16_t bytes) {
    const uint8x16_t row = vsliq_n_u8(bytes, vshrq_n_u8(bytes, 7), 4);
    return vtstq_u8(vqtbl2q_u8(rows, row), vqtbl1q_u8(bits, vshrq_n_u8(bytes, 4)));
  });
}

inline std::size_t find_member(const ByteSet& set, std::string_view text,
                               std::size_t from) noexcept {
  if (text.size() < masks::kWindow) return scalar::find_member(set, text, from);
  for (; from < text.size(); from += masks::kWindow) {
    // The last load steps back to stay inside the text.
    const std::size_t start = std::min(from, text.size() - masks::kWindow);
    const masks::Mask found = members(set, &text[start]) >> (from - start);
    if (found != 0) return from + masks::lowest_bit(found);
  }
  return text.size();
}

inline std::size_t find_members(const ByteSet& set, std::string_view text,
                                std::uint16_t* places) noexcept {
  std::uint16_t* out = places;
  for (std::size_t at = 0; at < text.size(); at += masks::kWindow) {
    const masks::Mask found = members(set, &text[at]) & masks::first_bits(text.size() - at);
    out = scalar::append_places(found, at, out);
  }
  return static_cast<std::size_t>(out - places);
}

inline void map_ascii(const AsciiMap& map, std::string_view text, char* out) noexcept {
  const AsciiTable flips(map.flips().data());
  for (std::size_t at = 0; at < text.size(); at += 16) {
    const uint8x16_t bytes = load(&text[at]);
    store(out + at, veorq_u8(bytes, flips.look_up(bytes, vdupq_n_u8(0))));
  }
}

}  // namespace tokserve::tokenizers::neon

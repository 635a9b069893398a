#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "tokenizers/kernels/json_cursor.hpp"
#include "tokenizers/kernels/masks/byte_tables.hpp"
#include "tokenizers/kernels/neon/vectors.hpp"

namespace tokserve::tokenizers::neon {

inline constexpr std::size_t kBlock = 16;

// A bit for each byte of `low` that is all ones, and above them those of `high`.
inline std::uint32_t bits_of(uint8x16_t low, uint8x16_t high) noexcept {
  const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U));
  uint8x16_t sums = vpaddq_u8(vandq_u8(low, weights), vandq_u8(high, weights));
  sums = vpaddq_u8(sums, sums);
  return vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(sums, sums)), 0);
}

// Writes the bytes that are not dropped, and returns their end. It may spoil a whole block.
inline char* pack(uint8x16_t bytes, std::uint32_t dropped, char* out) noexcept {
  const auto pack_eight = [&out](uint8x8_t eight, std::uint32_t own) {
    vst1_u8(reinterpret_cast<std::uint8_t*>(out),
            vtbl1_u8(eight, vld1_u8(masks::kPackings[own].data())));
    out += 8 - std::popcount(own);
  };
  pack_eight(vget_low_u8(bytes), dropped & 0xFFU);
  pack_eight(vget_high_u8(bytes), dropped >> 8U & 0xFFU);
  return out;
}

// Decodes plain text and the escapes \n, \r, \t and \", without a branch for them. It stops before
// anything else, and may stop before one of those too.
inline void unescape_common(JsonCursor& cursor) noexcept {
  const uint8x16_t letters = load(kEscapeLetters.data());
  const uint8x16_t meanings = load(kEscapeMeanings.data());
  for (JsonCursor at = cursor;; at.in += kBlock) {
    const uint8x16_t bytes = load(at.in);
    const uint8x16_t next = load(at.in + 1);
    const uint8x16_t index = vandq_u8(vqsubq_u8(next, vdupq_n_u8(0x60)), vdupq_n_u8(15));
    const uint8x16_t is_common = vceqq_u8(vqtbl1q_u8(letters, index), next);
    const uint8x16_t is_backslash = vceqq_u8(bytes, vdupq_n_u8('\\'));
    const uint8x16_t decoded = vbslq_u8(is_backslash, vqtbl1q_u8(meanings, index), bytes);

    // These are right as far as the first stop, since a doubled backslash is one.
    const uint8x16_t is_escaped = vextq_u8(vdupq_n_u8(0), is_backslash, kBlock - 1);
    const uint8x16_t is_quote = vbicq_u8(vceqq_u8(bytes, vdupq_n_u8('"')), is_escaped);
    const uint8x16_t is_stop = vorrq_u8(vorrq_u8(is_quote, vcltq_u8(bytes, vdupq_n_u8(' '))),
                                        vbicq_u8(is_backslash, is_common));
    const std::uint32_t bits = bits_of(is_backslash, is_stop);
    const std::uint32_t escaped = bits << 1U & 0xFFFFU;
    std::uint32_t stops = bits >> kBlock | (bits & 1U << (kBlock - 1));
    if (at.left() < kBlock) stops |= 1U << at.left();
    if (stops == 0) [[likely]] {
      at.out = pack(decoded, escaped, at.out);
      continue;
    }

    // The rest of the block is still to be read, so it must not be spoiled.
    const int taken = std::countr_zero(stops);
    std::array<char, kBlock> packed{};
    pack(decoded, escaped, packed.data());
    cursor.out =
        std::copy_n(packed.data(), taken - std::popcount(escaped & ((1U << taken) - 1)), at.out);
    cursor.in = at.in + taken;
    return;
  }
}

}  // namespace tokserve::tokenizers::neon

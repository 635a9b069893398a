#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "tokenizers/kernels/avx2/vectors.hpp"
#include "tokenizers/kernels/json_cursor.hpp"
#include "tokenizers/kernels/masks/byte_tables.hpp"

namespace tokserve::tokenizers::avx2 {

inline constexpr std::size_t kBlock = 32;

TOKSERVE_AVX2 inline __m256i equal(__m256i bytes, char byte) noexcept {
  return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte));
}

TOKSERVE_AVX2 inline __m128i pack_eight(__m128i bytes, std::uint32_t dropped) noexcept {
  return _mm_shuffle_epi8(bytes, _mm_loadu_si64(&masks::kPackings[dropped & 0xFFU]));
}

// Writes the bytes that are not dropped, and returns their end. It may spoil a whole block.
TOKSERVE_AVX2 inline char* pack(__m256i bytes, std::uint32_t dropped, char* out) noexcept {
  const __m128i low = _mm256_castsi256_si128(bytes);
  const __m128i high = _mm256_extracti128_si256(bytes, 1);
  const __m128i first = pack_eight(low, dropped);
  const __m128i second = pack_eight(_mm_srli_si128(low, 8), dropped >> 8U);
  const __m128i third = pack_eight(high, dropped >> 16U);
  const __m128i fourth = pack_eight(_mm_srli_si128(high, 8), dropped >> 24U);
  _mm_storeu_si64(out, first);
  _mm_storeu_si64(out + 8 - std::popcount(dropped & 0xFFU), second);
  _mm_storeu_si64(out + 16 - std::popcount(dropped & 0xFFFFU), third);
  _mm_storeu_si64(out + 24 - std::popcount(dropped & 0xFFFFFFU), fourth);
  return out + kBlock - std::popcount(dropped);
}

// Decodes plain text and the escapes \n, \r, \t and \", without a branch for them. It stops before
// anything else, and may stop before one of those too.
TOKSERVE_AVX2 inline void unescape_common(JsonCursor& cursor) noexcept {
  const __m256i letters = load_table(kEscapeLetters.data());
  const __m256i meanings = load_table(kEscapeMeanings.data());
  for (JsonCursor at = cursor;; at.in += kBlock) {
    const __m256i bytes = load(at.in);
    const __m256i next = load(at.in + 1);
    const __m256i index = _mm256_subs_epu8(next, _mm256_set1_epi8(0x60));
    const __m256i is_common = _mm256_cmpeq_epi8(_mm256_shuffle_epi8(letters, index), next);
    const __m256i is_backslash = equal(bytes, '\\');
    const __m256i is_control = equal(_mm256_subs_epu8(bytes, _mm256_set1_epi8(31)), 0);
    const __m256i decoded =
        _mm256_blendv_epi8(bytes, _mm256_shuffle_epi8(meanings, index), is_backslash);

    // These masks are right as far as the first stop, since a doubled backslash is one.
    const std::uint32_t backslashes = top_bits(is_backslash);
    const std::uint32_t escaped = backslashes << 1U;
    std::uint32_t stops =
        top_bits(_mm256_or_si256(is_control, _mm256_andnot_si256(is_common, is_backslash))) |
        (top_bits(equal(bytes, '"')) & ~escaped) | (backslashes & 1U << (kBlock - 1));
    if (at.left() < kBlock) stops |= 1U << at.left();
    if (stops == 0) [[likely]] {
      at.out = pack(decoded, escaped, at.out);
      continue;
    }

    // The rest of the block is still to be read, so it must not be spoiled.
    const int taken = std::countr_zero(stops);
    const int size = taken - std::popcount(escaped & ((1U << taken) - 1));
    std::array<char, kBlock> packed{};
    pack(decoded, escaped, packed.data());
    at.out = std::copy_n(packed.data(), size, at.out);
    at.in += taken;
    cursor = at;
    return;
  }
}

}  // namespace tokserve::tokenizers::avx2

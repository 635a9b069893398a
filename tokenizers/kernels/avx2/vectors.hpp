#pragma once

// GCC 12 warns of its own way to leave a vector undefined.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop

#include <cstdint>

// Vector code is compiled function by function, not with a flag for the file: a flag would also
// put AVX2 into shared inline functions, and the program would no longer start on every x86-64.
#define TOKSERVE_AVX2 [[gnu::target("avx2,bmi,bmi2,popcnt")]]

namespace tokserve::tokenizers::avx2 {

TOKSERVE_AVX2 inline __m256i load(const void* bytes) noexcept {
  return _mm256_loadu_si256(static_cast<const __m256i*>(bytes));
}

TOKSERVE_AVX2 inline void store(void* bytes, __m256i values) noexcept {
  _mm256_storeu_si256(static_cast<__m256i*>(bytes), values);
}

// Eight bytes, each as 32 bits.
TOKSERVE_AVX2 inline __m256i load_widened(const void* bytes) noexcept {
  return _mm256_cvtepu8_epi32(_mm_loadl_epi64(static_cast<const __m128i*>(bytes)));
}

// Sixteen bytes, in both lanes, to be looked up by _mm256_shuffle_epi8.
TOKSERVE_AVX2 inline __m256i load_table(const void* bytes) noexcept {
  return _mm256_broadcastsi128_si256(_mm_loadu_si128(static_cast<const __m128i*>(bytes)));
}

TOKSERVE_AVX2 inline std::uint32_t top_bits(__m256i bytes) noexcept {
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(bytes));
}

// For each byte, 1 << (its high nibble % 8): its bit within a row of a table by low nibble.
TOKSERVE_AVX2 inline __m256i row_bits(__m256i bytes) noexcept {
  const __m256i nibbles = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(7));
  return _mm256_shuffle_epi8(_mm256_set1_epi64x(static_cast<long long>(0x8040201008040201U)),
                             nibbles);
}

// A bit for each byte whose bit is set in its row. Those that are not ASCII have rows of their own.
TOKSERVE_AVX2 inline std::uint32_t members(__m256i ascii_rows, __m256i other_rows,
                                           __m256i bytes) noexcept {
  const __m256i flipped = _mm256_xor_si256(bytes, _mm256_set1_epi8(-128));
  const __m256i rows = _mm256_or_si256(_mm256_shuffle_epi8(ascii_rows, bytes),
                                       _mm256_shuffle_epi8(other_rows, flipped));
  const __m256i bits = row_bits(bytes);
  return top_bits(_mm256_cmpeq_epi8(_mm256_and_si256(rows, bits), bits));
}

}  // namespace tokserve::tokenizers::avx2

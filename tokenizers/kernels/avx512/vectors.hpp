#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tokenizers/kernels/avx2/vectors.hpp"

// Function by function, for the reason that avx2/vectors.hpp gives. Every processor that has these
// vectors has LZCNT too.
#define TOKSERVE_AVX512                                                    \
  [[gnu::target(                                                           \
      "avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,avx512vpopcntdq," \
      "bmi,bmi2,lzcnt,popcnt")]]

namespace tokserve::tokenizers::avx512 {

TOKSERVE_AVX512 inline __m512i load(const void* bytes) noexcept {
  return _mm512_loadu_si512(bytes);
}

TOKSERVE_AVX512 inline void store(void* bytes, __m512i values) noexcept {
  _mm512_storeu_si512(bytes, values);
}

// Sixteen bytes, in all four lanes.
TOKSERVE_AVX512 inline __m512i load_table(const void* bytes) noexcept {
  return _mm512_broadcast_i32x4(_mm_loadu_si128(static_cast<const __m128i*>(bytes)));
}

// The constant whose element i is value_at(i).
template <typename T, typename ValueAt>
constexpr auto elements(ValueAt value_at) noexcept {
  std::array<T, 64 / sizeof(T)> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<T>(value_at(i));
  return values;
}

inline constexpr auto kPlaces = elements<std::uint8_t>([](std::size_t i) { return i; });

// The places of the bits, as bytes from the first on.
TOKSERVE_AVX512 inline __m512i places_of(std::uint64_t bits) noexcept {
  const __m512i places = load(kPlaces.data());
  return _mm512_mask_compress_epi8(places, bits, places);
}

// By the low seven bits of each byte, from a table of 128.
TOKSERVE_AVX512 inline __m512i look_up(const std::uint8_t* table, __m512i bytes) noexcept {
  return _mm512_permutex2var_epi8(load(table), bytes, load(table + 64));
}

}  // namespace tokserve::tokenizers::avx512

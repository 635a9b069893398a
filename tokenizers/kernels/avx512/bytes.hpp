#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tokenizers/kernels/ascii_map.hpp"
#include "tokenizers/kernels/avx512/vectors.hpp"
#include "tokenizers/kernels/byte_set.hpp"
#include "tokenizers/kernels/masks/mask.hpp"

namespace tokserve::tokenizers::avx512 {

// The members among the first `size` bytes, of which it reads 64 at most.
TOKSERVE_AVX512 inline masks::Mask members(const ByteSet& set, const char* text,
                                           std::size_t size) noexcept {
  const masks::Mask inside = masks::first_bits(size);
  const __m512i bytes = _mm512_maskz_loadu_epi8(inside, text);
  const __m512i flipped = _mm512_xor_si512(bytes, _mm512_set1_epi8(-128));
  const __m512i rows = _mm512_or_si512(_mm512_shuffle_epi8(load_table(set.rows()), bytes),
                                       _mm512_shuffle_epi8(load_table(set.rows() + 16), flipped));
  const __m512i nibbles = _mm512_and_si512(_mm512_srli_epi16(bytes, 4), _mm512_set1_epi8(7));
  const __m512i bits =
      _mm512_shuffle_epi8(_mm512_set1_epi64(static_cast<long long>(0x8040201008040201U)), nibbles);
  return _mm512_mask_test_epi8_mask(inside, rows, bits);
}

TOKSERVE_AVX512 inline std::size_t find_member(const ByteSet& set, std::string_view text,
                                               std::size_t from) noexcept {
  for (; from < text.size(); from += 64) {
    const masks::Mask found = members(set, &text[from], text.size() - from);
    if (found != 0) return from + masks::lowest_bit(found);
  }
  return text.size();
}

TOKSERVE_AVX512 inline std::size_t find_members(const ByteSet& set, std::string_view text,
                                                std::uint16_t* places) noexcept {
  std::uint16_t* out = places;
  for (std::size_t at = 0; at < text.size(); at += 64) {
    const masks::Mask found = members(set, &text[at], text.size() - at);
    const __m512i within = places_of(found);
    const __m512i first = _mm512_set1_epi16(static_cast<short>(at));
    store(out, _mm512_add_epi16(first, _mm512_cvtepu8_epi16(_mm512_castsi512_si256(within))));
    if (std::popcount(found) > 32) [[unlikely]] {
      const __m256i later = _mm512_extracti64x4_epi64(within, 1);
      store(out + 32, _mm512_add_epi16(first, _mm512_cvtepu8_epi16(later)));
    }
    out += std::popcount(found);
  }
  return static_cast<std::size_t>(out - places);
}

TOKSERVE_AVX512 inline void map_ascii(const AsciiMap& map, std::string_view text,
                                      char* out) noexcept {
  for (std::size_t at = 0; at < text.size(); at += 64) {
    const __m512i bytes = load(&text[at]);
    const __m512i mapped = _mm512_xor_si512(bytes, look_up(map.flips().data(), bytes));
    store(out + at, _mm512_mask_blend_epi8(_mm512_movepi8_mask(bytes), mapped, bytes));
  }
}

}  // namespace tokserve::tokenizers::avx512

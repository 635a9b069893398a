// Looks up the classes of a text's characters, up to 16 of those that are not ASCII at a time.

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tokenizers/kernels/avx512/vectors.hpp"
#include "tokenizers/kernels/class_table.hpp"
#include "tokenizers/kernels/masks/mask.hpp"

namespace tokserve::tokenizers::avx512 {

// The flags of the `wanted` among 16 characters of two or three bytes, whose places in `bytes` are
// those of `places` from `first` on.
TOKSERVE_AVX512 inline __m128i flags_of_sequences(const ClassTable& table, __m512i bytes,
                                                  __m512i places, char first,
                                                  __mmask16 wanted) noexcept {
  static constexpr auto kQuarters = elements<std::uint8_t>([](std::size_t i) { return i / 4; });
  const __m512i starts = _mm512_permutexvar_epi8(
      _mm512_add_epi8(load(kQuarters.data()), _mm512_set1_epi8(first)), places);
  const __m512i sequences =
      _mm512_permutexvar_epi8(_mm512_add_epi8(starts, _mm512_set1_epi32(0x020100)), bytes);
  // Two multiplications join the payloads of three bytes. Of two, the third is shifted out again.
  const __m512i payloads = _mm512_and_si512(sequences, _mm512_set1_epi32(0x3F3F1F));
  const __m512i of_three = _mm512_madd_epi16(
      _mm512_maddubs_epi16(payloads, _mm512_set1_epi32(0x010140)), _mm512_set1_epi32(0x010040));
  const __mmask16 has_two = _mm512_testn_epi32_mask(sequences, _mm512_set1_epi32(0x20));
  const __m512i codes = _mm512_mask_srli_epi32(of_three, has_two, of_three, 6);
  return _mm512_cvtepi32_epi8(
      _mm512_mask_i32gather_epi32(_mm512_setzero_si512(), wanted, codes, table.first_plane(), 1));
}

// Puts the flags of the characters that start at `leads` there, among those of the ASCII bytes.
TOKSERVE_AVX512 inline __m512i with_flags_of_leads(const ClassTable& table, const char* text,
                                                   __m512i bytes, masks::Mask leads,
                                                   __m512i flags) noexcept {
  // In most scripts the first byte tells.
  flags = _mm512_mask_permutexvar_epi8(flags, leads, bytes, load(table.by_lead()));
  leads = _mm512_mask_cmpeq_epi8_mask(leads, flags,
                                      _mm512_set1_epi8(static_cast<char>(ClassTable::kMixed)));
  if (leads == 0) return flags;

  const masks::Mask of_four = _mm512_mask_cmpge_epu8_mask(leads, bytes, _mm512_set1_epi8(-16));
  for (masks::Mask rest = of_four; rest != 0; rest &= rest - 1) {
    const ClassTable::Flags own = table.of_sequence(text + masks::lowest_bit(rest));
    flags = _mm512_mask_set1_epi8(flags, masks::lowest(rest), static_cast<char>(own));
  }
  leads &= ~of_four;
  const __m512i places = places_of(leads);
  const masks::Mask wanted = _pext_u64(leads, leads);
  __m512i found = _mm512_castsi128_si512(
      flags_of_sequences(table, bytes, places, 0, static_cast<__mmask16>(wanted)));
  if (const auto later = static_cast<__mmask16>(wanted >> 16U); later != 0) {
    found = _mm512_inserti32x4(found, flags_of_sequences(table, bytes, places, 16, later), 1);
  }
  return _mm512_mask_expand_epi8(flags, leads, found);
}

// A Set's write_flags(). Blocks overlap by three bytes, so each character is whole in one of them.
TOKSERVE_AVX512 inline void write_class_flags(const ClassTable& table, std::string_view stretch,
                                              ClassTable::Flags* out) noexcept {
  constexpr std::size_t kStride = masks::kWindow - (utf8::kMaxBytes - 1);
  for (std::size_t at = 0; at < stretch.size(); at += kStride) {
    const __m512i bytes = load(&stretch[at]);
    __m512i flags = look_up(table.first_plane(), bytes);
    const masks::Mask non_ascii = _mm512_movepi8_mask(bytes);
    if (non_ascii == 0) {
      store(out + at, flags);
      continue;
    }
    const masks::Mask inner = _mm512_cmplt_epi8_mask(bytes, _mm512_set1_epi8(-64));
    const masks::Mask own = masks::first_bits(std::min(kStride, stretch.size() - at));
    flags = with_flags_of_leads(table, &stretch[at], bytes, non_ascii & ~inner & own, flags);
    const __m512i one = _mm512_set1_epi8(1);
    const __m512i before = _mm512_sub_epi8(load(kPlaces.data()), one);
    flags = _mm512_mask_permutexvar_epi8(flags, inner, before, flags);
    flags = _mm512_mask_permutexvar_epi8(flags, inner & inner << 1U, _mm512_sub_epi8(before, one),
                                         flags);
    // Bytes at the start that go on with a character have their flags from the block before.
    _mm512_mask_storeu_epi8(out + at, ~inner | (inner + 1), flags);
  }
}

}  // namespace tokserve::tokenizers::avx512

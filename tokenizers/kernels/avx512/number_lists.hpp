#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/json_writer.hpp"
#include "tokenizers/kernels/avx512/vectors.hpp"
#include "tokenizers/kernels/masks/mask.hpp"

namespace tokserve::tokenizers::avx512 {

// GCC would turn a product with a constant into shifts and sums, which are slower.
TOKSERVE_AVX512 inline __m512i times(__m512i values, std::int16_t factor) noexcept {
  __m512i factors = _mm512_set1_epi16(factor);
  asm("" : "+v"(factors));
  return _mm512_mullo_epi16(values, factors);
}

// Eight numbers below ten million, each as seven bytes from 0 to 9 and then a zero. Each step
// splits every part in two, dividing by a multiplication.
TOKSERVE_AVX512 inline __m512i digits_of(__m256i eight) noexcept {
  const __m512i numbers = _mm512_cvtepu32_epi64(eight);
  const __m512i thousands =
      _mm512_srli_epi64(_mm512_mul_epu32(numbers, _mm512_set1_epi64(274'877'907)), 38);
  const __m512i rest =
      _mm512_sub_epi64(numbers, _mm512_mul_epu32(thousands, _mm512_set1_epi64(1000)));
  const __m512i fours = _mm512_or_si512(thousands, _mm512_slli_epi64(times(rest, 10), 32));

  const __m512i hundreds = _mm512_srli_epi16(_mm512_mulhi_epu16(fours, _mm512_set1_epi16(5243)), 3);
  const __m512i twos = _mm512_or_si512(
      hundreds, _mm512_slli_epi32(_mm512_sub_epi16(fours, times(hundreds, 100)), 16));

  const __m512i tens = _mm512_mulhi_epu16(twos, _mm512_set1_epi16(6554));
  return _mm512_sub_epi16(_mm512_slli_epi16(twos, 8), times(tens, 10 * 256 - 1));
}

// In each eight bytes, those from the first that is not zero on. Negation leaves no zero after it.
TOKSERVE_AVX512 inline __mmask64 from_first_digit(__m512i digits) noexcept {
  const __m512i negated = _mm512_sub_epi64(_mm512_setzero_si512(), digits);
  return _mm512_test_epi8_mask(negated, negated);
}

struct IdList {
  using Element = std::uint32_t;
  static constexpr std::uint32_t kLimit = 10'000'000;
  static constexpr auto kAppendAny = tokserve::append_numbers;

  // Turns digits into text, and returns which of its bytes stay.
  TOKSERVE_AVX512 static __mmask64 spell(__m512i& digits) noexcept {
    const __mmask64 kept = from_first_digit(digits) | 0xC0C0'C0C0'C0C0'C0C0U;
    digits = _mm512_or_si512(digits, load_table("0000000,0000000,"));
    return kept;
  }
};

struct OffsetList {
  using Element = Offset;
  static constexpr std::uint32_t kLimit = 1'000'000;  // The first digits make room for brackets.
  static constexpr auto kAppendAny = tokserve::append_offsets;

  TOKSERVE_AVX512 static __mmask64 spell(__m512i& digits) noexcept {
    digits = _mm512_mask_srli_epi64(digits, 0b1010'1010, digits, 8);
    const __mmask64 kept = from_first_digit(digits) | 0xE0C1'E0C1'E0C1'E0C1U;
    digits = _mm512_or_si512(digits, load_table("[000000,000000],"));
    return kept;
  }
};

// Writes the `wanted` bytes' worth of eight numbers, and returns the end; or null if one is large.
template <typename List>
TOKSERVE_AVX512 char* write_eight(char* out, __m256i numbers, masks::Mask wanted) noexcept {
  if (_mm256_cmpge_epu32_mask(numbers, _mm256_set1_epi32(List::kLimit)) != 0) [[unlikely]]
    return nullptr;
  __m512i text = digits_of(numbers);
  const __mmask64 kept = List::spell(text) & wanted;
  store(out, _mm512_mask_compress_epi8(text, kept, text));
  return out + std::popcount(kept);
}

template <typename List>
[[gnu::flatten]] TOKSERVE_AVX512 void append_list(
    Output& out, std::span<const typename List::Element> elements) {
  constexpr std::size_t kPerVector = sizeof(__m256i) / sizeof(typename List::Element);
  constexpr std::size_t kLead = 32 * kPerVector;  // A long list comes from memory.
  char* end = out.room(2 * elements.size_bytes() + sizeof(__m512i));
  for (; elements.size() >= kPerVector; elements = elements.subspan(kPerVector)) {
    __builtin_prefetch(&elements[std::min(kLead, elements.size() - 1)]);
    char* const next = write_eight<List>(end, _mm256_loadu_epi8(elements.data()), ~masks::Mask{0});
    if (next == nullptr) break;
    end = next;
  }
  if (const std::size_t bytes = elements.size_bytes(); bytes < sizeof(__m256i)) {
    const __m256i numbers =
        _mm256_maskz_loadu_epi8(static_cast<__mmask32>(masks::first_bits(bytes)), elements.data());
    if (const char* next = write_eight<List>(end, numbers, masks::first_bits(2 * bytes))) {
      return out.set_end(next);
    }
  }
  out.set_end(end);
  List::kAppendAny(out, elements);
}

}  // namespace tokserve::tokenizers::avx512

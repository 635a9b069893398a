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

// Eight numbers below ten million, each as seven bytes from 0 to 9 and then a zero. Each step
// splits every part in two, dividing by a multiplication.
TOKSERVE_AVX512 inline __m512i digits_of(__m256i eight) noexcept {
  const __m512i numbers = _mm512_cvtepu32_epi64(eight);
  const __m512i thousands =
      _mm512_srli_epi64(_mm512_mul_epu32(numbers, _mm512_set1_epi64(274'877'907)), 38);
  const __m512i rest =
      _mm512_sub_epi64(numbers, _mm512_mul_epu32(thousands, _mm512_set1_epi64(1000)));
  const __m512i fours = _mm512_or_si512(
      thousands, _mm512_slli_epi64(_mm512_mullo_epi16(rest, _mm512_set1_epi16(10)), 32));

  const __m512i hundreds = _mm512_srli_epi16(_mm512_mulhi_epu16(fours, _mm512_set1_epi16(5243)), 3);
  const __m512i low_twos =
      _mm512_sub_epi16(fours, _mm512_mullo_epi16(hundreds, _mm512_set1_epi16(100)));
  const __m512i twos = _mm512_or_si512(hundreds, _mm512_slli_epi32(low_twos, 16));

  const __m512i tens = _mm512_mulhi_epu16(twos, _mm512_set1_epi16(6554));
  const __m512i ones = _mm512_sub_epi16(twos, _mm512_mullo_epi16(tens, _mm512_set1_epi16(10)));
  return _mm512_or_si512(tens, _mm512_slli_epi16(ones, 8));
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

template <typename List>
TOKSERVE_AVX512 void append_list(Output& out, std::span<const typename List::Element> elements) {
  constexpr std::size_t kPerVector = sizeof(__m256i) / sizeof(typename List::Element);
  constexpr std::size_t kBytesPerElement = sizeof(__m512i) / kPerVector;
  const auto room = [&] { return out.room((elements.size() + kPerVector) * kBytesPerElement); };
  char* end = room();
  while (!elements.empty()) {
    const std::span some = elements.first(std::min(kPerVector, elements.size()));
    elements = elements.subspan(some.size());
    const __m256i numbers = _mm256_maskz_loadu_epi8(
        static_cast<__mmask32>(masks::first_bits(some.size_bytes())), some.data());
    if (_mm256_cmpge_epu32_mask(numbers, _mm256_set1_epi32(List::kLimit)) != 0) [[unlikely]] {
      out.set_end(end);
      List::kAppendAny(out, some);
      end = room();
      continue;
    }
    __m512i text = digits_of(numbers);
    const __mmask64 kept = List::spell(text) & masks::first_bits(some.size() * kBytesPerElement);
    store(end, _mm512_mask_compress_epi8(text, kept, text));
    end += std::popcount(kept);
  }
  out.set_end(end);
}

}  // namespace tokserve::tokenizers::avx512

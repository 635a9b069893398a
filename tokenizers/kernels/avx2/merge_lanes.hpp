#pragma once

#include <cstdint>

#include "tokenizers/kernels/avx2/vectors.hpp"
#include "tokenizers/kernels/scalar/merge_steps.hpp"

namespace tokserve::tokenizers::avx2 {

struct MergeSteps : scalar::MergeSteps {
  TOKSERVE_AVX2 static std::uint32_t least_of(const std::uint32_t* row,
                                              const std::uint32_t* last) noexcept {
    __m256i least = _mm256_min_epu32(_mm256_min_epu32(load(row), load(row + 8)),
                                     _mm256_min_epu32(load(last), load(last + 8)));
    while ((row += Lane::kRow) < last) {
      least = _mm256_min_epu32(least, _mm256_min_epu32(load(row), load(row + 8)));
    }
    __m128i half = _mm_min_epu32(_mm256_castsi256_si128(least), _mm256_extracti128_si256(least, 1));
    half = _mm_min_epu32(half, _mm_shuffle_epi32(half, 0b01001110));
    half = _mm_min_epu32(half, _mm_shuffle_epi32(half, 0b10110001));
    return static_cast<std::uint32_t>(_mm_cvtsi128_si32(half));
  }
};

[[gnu::flatten]] TOKSERVE_AVX2 inline void merge_lanes(MergeRounds& rounds) noexcept {
  rounds.run<MergeSteps>();
}

}  // namespace tokserve::tokenizers::avx2

#pragma once

#include <cstdint>

#include "tokenizers/kernels/avx2/vectors.hpp"
#include "tokenizers/kernels/merge_rounds.hpp"

namespace tokserve::tokenizers::avx2 {

// Drops the lanes that are done, and tells whether any are left.
TOKSERVE_AVX2 inline bool find_best_pairs(MergeRounds& rounds) noexcept {
  MergeRounds::Lane* kept = rounds.lanes.data();
  for (const MergeRounds::Lane lane : rounds.lanes) {
    const std::uint32_t* row = rounds.pairs + lane.start;
    __m256i least = _mm256_min_epu32(load(row), load(row + 8));
    while ((row += MergeRounds::kRow) < rounds.pairs + lane.end) {
      least = _mm256_min_epu32(least, _mm256_min_epu32(load(row), load(row + 8)));
    }
    __m128i half = _mm_min_epu32(_mm256_castsi256_si128(least), _mm256_extracti128_si256(least, 1));
    half = _mm_min_epu32(half, _mm_shuffle_epi32(half, 0b01001110));
    half = _mm_min_epu32(half, _mm_shuffle_epi32(half, 0b10110001));
    const auto best = static_cast<std::uint32_t>(_mm_cvtsi128_si32(half));
    *kept = {lane.start, lane.end, best};
    kept += best < MergeRounds::kNoPair ? 1 : 0;
  }
  rounds.lanes = {rounds.lanes.data(), kept};
  return !rounds.lanes.empty();
}

[[gnu::flatten]] TOKSERVE_AVX2 inline void merge_lanes(MergeRounds& rounds) noexcept {
  while (find_best_pairs(rounds)) rounds.merge_best_pairs();
}

}  // namespace tokserve::tokenizers::avx2

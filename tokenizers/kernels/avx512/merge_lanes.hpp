#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tokenizers/kernels/avx512/vectors.hpp"
#include "tokenizers/kernels/merge_rounds.hpp"
#include "tokenizers/kernels/scalar/merge_steps.hpp"

namespace tokserve::tokenizers::avx512 {

// What MergeRounds::run() asks for.
class MergeSteps {
 public:
  TOKSERVE_AVX512 static std::uint32_t least_of(const std::uint32_t* row,
                                                const std::uint32_t* last) noexcept {
    __m512i least = _mm512_min_epu32(load(row), load(last));
    while ((row += Lane::kRow) < last) least = _mm512_min_epu32(least, load(row));
    return _mm512_reduce_min_epu32(least);
  }

  TOKSERVE_AVX512 static void rank_pairs(PairRanks::View ranks, PairQueue queue,
                                         std::uint32_t* pairs) noexcept {
    // In the last rounds few words are left, and each round would wait for a gather.
    if (queue.size <= 8) return scalar::MergeSteps::rank_pairs(ranks, queue, pairs);
    constexpr std::size_t kAhead = 128;
    alignas(64) std::array<std::uint64_t, kAhead> slots;
    for (std::size_t first = 0; first < queue.size; first += kAhead) {
      const std::size_t count = std::min(kAhead, queue.size - first);
      for (std::size_t i = 0; i < count; i += 8) {
        store(&slots[i], slots_for(ranks, load(queue.keys + first + i)));
      }
      for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(ranks.slots + slots[i]);
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t target = queue.targets[first + i];
        pairs[target >> 8U] = PairRanks::rank_in(ranks.slots[slots[i]], queue.keys[first + i])
                                  << 8U |
                              (target & 0xFFU);
      }
    }
  }

 private:
  TOKSERVE_AVX512 static __m512i all(std::uint64_t value) noexcept {
    return _mm512_set1_epi64(static_cast<long long>(value));
  }

  // PairRanks::View::slot_for(), for eight keys, as places among the slots.
  TOKSERVE_AVX512 static __m512i slots_for(const PairRanks::View& ranks, __m512i keys) noexcept {
    const __m512i product = _mm512_mullo_epi64(keys, all(ranks.seed));
    const __m512i hash =
        _mm512_xor_si512(product, _mm512_slli_epi64(product, PairRanks::kFoldShift));
    // A gather reads 32 bits, which are the pilots of two buckets.
    const __m512i bucket = _mm512_srlv_epi64(hash, all(ranks.bucket_shift));
    const __m512i two = _mm512_cvtepu32_epi64(_mm512_i64gather_epi32(bucket, ranks.pilots, 2));
    const __m512i pilot = _mm512_and_si512(two, all(UINT16_MAX));
    const __m512i factor = _mm512_add_epi64(all(PairRanks::kFirstFactor),
                                            _mm512_slli_epi64(pilot, PairRanks::kPilotShift));
    const __m512i fraction = _mm512_srli_epi64(_mm512_mullo_epi64(hash, factor), 32);
    return _mm512_srli_epi64(_mm512_mul_epu32(fraction, all(ranks.slot_count)), 32);
  }
};

[[gnu::flatten]] TOKSERVE_AVX512 inline void merge_lanes(MergeRounds& rounds) noexcept {
  rounds.run<MergeSteps>();
}

// A row at a time. Place p of a lane has byte p - 1 of its word.
TOKSERVE_AVX512 inline void fill_byte_lane(ByteSymbols bytes, std::string_view word,
                                           LaneSymbol* symbols, std::uint32_t* pairs) noexcept {
  static constexpr auto kFirstPlaces = elements<std::uint32_t>([](std::size_t i) { return i; });
  static constexpr auto kEarlier =
      elements<std::uint32_t>([](std::size_t i) { return i / 2 + i % 2 * 16; });
  const __m512i size = _mm512_set1_epi32(static_cast<int>(word.size()));
  const __m512i one = _mm512_set1_epi32(1);
  __m512i places = load(kFirstPlaces.data());
  __m512i row_before = _mm512_setzero_si512();
  for (std::size_t row = 0; row < word.size() + 2; row += Lane::kRow) {
    const __m512i begins = _mm512_sub_epi32(places, one);
    const __mmask16 has_symbol = _mm512_cmplt_epu32_mask(begins, size);
    const __mmask16 has_pair = _mm512_mask_cmplt_epu32_mask(has_symbol, places, size);
    const __m512i nexts = _mm512_cvtepu8_epi32(_mm_loadu_epi8(word.data() + row));
    const __m512i own = _mm512_alignr_epi32(nexts, row_before, 15);

    const __m512i ranks = _mm512_mask_i32gather_epi32(
        _mm512_set1_epi32(Lane::kNoPair), has_pair,
        _mm512_or_si512(own, _mm512_slli_epi32(nexts, 8)), bytes.pair_ranks, 4);
    store(pairs + row, _mm512_or_si512(ranks, places));

    const __m512i ids = _mm512_mask_add_epi32(_mm512_set1_epi32(kNoToken), has_symbol, own,
                                              _mm512_set1_epi32(static_cast<int>(bytes.first)));
    // The bytes of `previous`, `next` and `begin` are the place, less 1, plus 1 and less 1.
    const __m512i links = _mm512_add_epi8(_mm512_mullo_epi32(places, _mm512_set1_epi32(0x010101)),
                                          _mm512_set1_epi32(0xFF01FF));
    const __m512i earlier = load(kEarlier.data());
    const __m512i later = _mm512_add_epi32(earlier, _mm512_set1_epi32(8));
    store(symbols + row, _mm512_permutex2var_epi32(ids, earlier, links));
    store(symbols + row + 8, _mm512_permutex2var_epi32(ids, later, links));
    row_before = nexts;
    places = _mm512_add_epi32(places, _mm512_set1_epi32(Lane::kRow));
  }
}

}  // namespace tokserve::tokenizers::avx512

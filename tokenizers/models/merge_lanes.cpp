#include "tokenizers/models/merge_lanes.hpp"

#include <span>

#include "tokenizers/simd/avx2.hpp"

namespace tokserve {

class MergeLanes::Rounds {
 public:
  Rounds(MergeLanes& lanes, const PairRanks& ranks)
      : ranks_(ranks.view()),
        symbols_(lanes.symbols_.data()),
        pairs_(lanes.pairs_.data()),
        lanes_(lanes.short_lanes_),
        lookups_(lanes.lookups_.room(2 * lanes_.size())) {}

  void run_scalar() noexcept {
    while (find_best_pairs_scalar()) merge_best_pairs();
  }

#ifdef TOKSERVE_HAS_AVX2
  TOKSERVE_AVX2 void run_avx2() noexcept {
    while (find_best_pairs_avx2()) merge_best_pairs();
  }
#endif

 private:
  // Each of these drops the lanes that are done, and tells whether any are left.
  bool find_best_pairs_scalar() noexcept {
    Lane* kept = lanes_.data();
    for (const Lane lane : lanes_) {
      std::uint32_t best = kNoPair;
      for (const std::uint32_t* row = pairs_ + lane.start; row < pairs_ + lane.end; row += kRow) {
        for (std::size_t i = 0; i < kRow; ++i) best = std::min(best, row[i]);
      }
      *kept = {lane.start, lane.end, best};
      kept += best < kNoPair ? 1 : 0;
    }
    lanes_ = {lanes_.data(), kept};
    return !lanes_.empty();
  }

#ifdef TOKSERVE_HAS_AVX2
  TOKSERVE_AVX2 bool find_best_pairs_avx2() noexcept {
    Lane* kept = lanes_.data();
    for (const Lane lane : lanes_) {
      const std::uint32_t* row = pairs_ + lane.start;
      __m256i least = _mm256_min_epu32(avx2::load(row), avx2::load(row + 8));
      while ((row += kRow) < pairs_ + lane.end) {
        least = _mm256_min_epu32(least, _mm256_min_epu32(avx2::load(row), avx2::load(row + 8)));
      }
      __m128i half =
          _mm_min_epu32(_mm256_castsi256_si128(least), _mm256_extracti128_si256(least, 1));
      half = _mm_min_epu32(half, _mm_shuffle_epi32(half, 0b01001110));
      half = _mm_min_epu32(half, _mm_shuffle_epi32(half, 0b10110001));
      const auto best = static_cast<std::uint32_t>(_mm_cvtsi128_si32(half));
      *kept = {lane.start, lane.end, best};
      kept += best < kNoPair ? 1 : 0;
    }
    lanes_ = {lanes_.data(), kept};
    return !lanes_.empty();
  }
#endif

  [[gnu::always_inline]] void merge_best_pairs() noexcept {
    const PairRanks::View ranks = ranks_;
    Lookup* lookup = lookups_;
    for (const Lane lane : lanes_) {
      Symbol* const symbols = symbols_ + lane.start;
      const auto place = static_cast<std::uint8_t>(lane.best_pair);
      const TokenId merged = ranks.results[lane.best_pair >> 8U];
      const std::uint8_t previous = symbols[place].previous;
      const std::uint8_t taken_in = symbols[place].next;
      const std::uint8_t next = symbols[taken_in].next;
      symbols[place].id = merged;
      symbols[place].next = next;
      symbols[next].previous = place;
      pairs_[lane.start + taken_in] = kNoPair;

      lookup[0] = {ranks.probe(symbols[previous].id, merged), lane.start + previous, previous};
      lookup[1] = {ranks.probe(merged, symbols[next].id), lane.start + place, place};
      __builtin_prefetch(lookup[0].probe.slot);
      __builtin_prefetch(lookup[1].probe.slot);
      lookup += 2;
    }
    for (const Lookup& done : std::span(lookups_, lookup)) {
      pairs_[done.at] = done.probe.rank() << 8U | done.place;
    }
  }

  PairRanks::View ranks_;
  Symbol* symbols_;
  std::uint32_t* pairs_;
  std::span<Lane> lanes_;
  Lookup* lookups_;
};

void MergeLanes::clear() noexcept {
  symbols_.clear();
  pairs_.clear();
  starts_.clear();
  short_lanes_.clear();
  long_lanes_.clear();
}

void MergeLanes::merge(const PairRanks& ranks, [[maybe_unused]] Kernel kernel) {
  short_lanes_.append(long_lanes_);
  Rounds rounds(*this, ranks);
#ifdef TOKSERVE_HAS_AVX2
  if (kernel == Kernel::kAvx2) {
    rounds.run_avx2();
    return;
  }
#endif
  rounds.run_scalar();
}

std::size_t MergeLanes::allocated_bytes() const noexcept {
  const auto sum = [](const auto&... all) { return (all.allocated_bytes() + ...); };
  return sum(symbols_, pairs_, starts_, short_lanes_, long_lanes_, lookups_);
}

}  // namespace tokserve

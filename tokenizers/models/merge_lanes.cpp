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

  static void finish(std::span<const Lookup> lookups, std::uint32_t* pairs) noexcept {
    for (const Lookup& lookup : lookups)
      pairs[lookup.at] = lookup.probe.rank() << 8U | lookup.place;
  }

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
      const TokenId merged = lane.best_pair >> 8U;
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
    finish({lookups_, lookup}, pairs_);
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
  lookups_.clear();
}

void MergeLanes::rank_and_close(const Filler& filler, std::size_t word_bytes,
                                const PairRanks& pair_ranks) {
  const PairRanks::View ranks = pair_ranks.view();
  const auto start = static_cast<std::uint32_t>(symbols_.size());
  const Symbol* const symbols = filler.symbols_;
  Lookup* lookup = lookups_.room(filler.size_);
  for (std::uint32_t place = 1, size = filler.size_; place < size; ++place, ++lookup) {
    *lookup = {ranks.probe(symbols[place].id, symbols[place + 1].id), start + place, place};
    __builtin_prefetch(lookup->probe.slot);
  }
  lookups_.set_end(lookup);
  close(filler, word_bytes);
}

void MergeLanes::merge(const PairRanks& ranks, [[maybe_unused]] Kernel kernel) {
  Rounds::finish(lookups_, pairs_.data());
  lookups_.clear();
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

#include "tokenizers/models/merge_lanes.hpp"

#include "tokenizers/kernels/table.hpp"

namespace tokserve::tokenizers {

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

void MergeLanes::merge(const PairRanks& ranks, Kernel kernel) {
  MergeRounds::finish(lookups_, pairs_.data());
  lookups_.clear();
  short_lanes_.append(long_lanes_);
  MergeRounds rounds{ranks.view(), symbols_.data(), pairs_.data(), short_lanes_,
                     lookups_.room(2 * short_lanes_.size())};
  kernel->merge_lanes(rounds);
}

std::size_t MergeLanes::allocated_bytes() const noexcept {
  const auto sum = [](const auto&... all) { return (all.allocated_bytes() + ...); };
  return sum(symbols_, pairs_, starts_, short_lanes_, long_lanes_, lookups_);
}

}  // namespace tokserve::tokenizers

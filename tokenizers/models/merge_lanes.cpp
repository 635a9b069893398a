#include "tokenizers/models/merge_lanes.hpp"

#include <utility>

namespace tokserve::tokenizers {

void MergeLanes::start(std::span<const std::string_view> words) {
  words_ = words;
  starts_.resize(words.size());
  lanes_.resize(words.size());
  std::size_t size = 0;
  std::ranges::transform(words, starts_.begin(), [&size](std::string_view word) {
    const std::size_t rows = (word.size() + 1) / Lane::kRow + 1;
    return static_cast<std::uint32_t>(std::exchange(size, size + rows * Lane::kRow));
  });
  symbols_.resize(size);
  pairs_.resize(size);
  queued_keys_.resize(size + Lane::kRow);
  queued_targets_.resize(size + Lane::kRow);
  queued_ = 0;
}

void MergeLanes::merge(const PairRanks& ranks, std::uint32_t rising_below, Kernel kernel) {
  MergeRounds rounds{ranks.view(),    rising_below,
                     symbols_.data(), pairs_.data(),
                     lanes_,          {queued_keys_.data(), queued_targets_.data(), queued_}};
  kernel->merge_lanes(rounds);
}

std::size_t MergeLanes::allocated_bytes() const noexcept {
  const auto sum = [](const auto&... all) { return (all.allocated_bytes() + ...); };
  return sum(symbols_, pairs_, starts_, lanes_, queued_keys_, queued_targets_);
}

}  // namespace tokserve::tokenizers

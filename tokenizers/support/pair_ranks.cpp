#include "tokenizers/support/pair_ranks.hpp"

#include <bit>
#include <numeric>

#include "base/errors.hpp"
#include "base/hash.hpp"

namespace tokserve::tokenizers {
namespace {

// Orders `items` by group_of(item), keeping their order within a group, and returns where each
// group starts, followed by the end.
template <typename Item, typename GroupOf>
std::vector<std::uint32_t> sort_into_groups(std::vector<Item>& items, std::size_t groups,
                                            GroupOf group_of) {
  std::vector<std::uint32_t> starts(groups + 2);
  for (const Item item : items) ++starts[group_of(item) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Item> sorted(items.size());
  for (const Item item : items) sorted[starts[group_of(item) + 1]++] = item;
  items.swap(sorted);
  starts.pop_back();
  return starts;
}

}  // namespace

PairRanks::PairRanks(std::span<const Merge> list)
    : pilots_(std::bit_ceil(list.size() / 5 + 2) + 1),
      bucket_shift_(64 - static_cast<unsigned>(std::countr_zero(pilots_.size() - 1))) {
  if (list.size() >= kNoRank) throw LoadError("there are more than 4 million merges");
  results_.reserve(list.size());
  for (const Merge& merge : list) results_.push_back(merge.result);

  constexpr int kMostSeeds = 32;
  for (int seeds = 1; !try_to_place(list); ++seeds) {
    if (seeds == kMostSeeds) throw LoadError("the merges collide in every hash that was tried");
    seed_ = hash_words(seed_, list.size()) | 1U;
  }
}

bool PairRanks::try_to_place(std::span<const Merge> list) {
  constexpr std::size_t kLargestBucket = 64;
  slots_ = PageArray<std::uint64_t>(list.size() + list.size() / 4 + 8, true);
  std::ranges::fill(slots_, kEmpty);

  std::vector<std::uint64_t> entries;
  entries.reserve(list.size());
  for (const Merge& merge : list) {
    entries.push_back(key_of(merge.left, merge.right) << kRankBits | entries.size());
  }
  const auto starts = sort_into_groups(entries, pilots_.size(), [this](std::uint64_t entry) {
    return hash_of(entry >> kRankBits, seed_) >> bucket_shift_;
  });

  // The largest buckets are the hardest to place, so they go first.
  std::vector<std::uint32_t> buckets(pilots_.size());
  std::iota(buckets.begin(), buckets.end(), 0);
  sort_into_groups(buckets, kLargestBucket + 1, [&](std::uint32_t bucket) {
    return kLargestBucket -
           std::min<std::size_t>(starts[bucket + 1] - starts[bucket], kLargestBucket);
  });

  std::vector<bool> is_taken(slots_.size());
  return std::ranges::all_of(buckets, [&](std::uint32_t bucket) {
    const std::span all(entries.begin() + starts[bucket], entries.begin() + starts[bucket + 1]);
    std::ranges::sort(all, std::greater());  // Of equal pairs, the last rank is then the first.
    const std::size_t repeats =
        std::ranges::unique(all, {}, [](std::uint64_t entry) { return entry >> kRankBits; }).size();
    return all.empty() || place_bucket(all.first(all.size() - repeats), is_taken);
  });
}

bool PairRanks::place_bucket(std::span<const std::uint64_t> entries, std::vector<bool>& is_taken) {
  for (std::uint32_t pilot = 0; pilot <= UINT16_MAX; ++pilot) {
    const auto slot = [&](std::size_t i) {
      return slot_of(hash_of(entries[i] >> kRankBits, seed_), pilot, slots_.size());
    };
    std::size_t placed = 0;
    while (placed < entries.size() && !is_taken[slot(placed)]) is_taken[slot(placed++)] = true;
    if (placed == entries.size()) {
      for (std::size_t i = 0; i < placed; ++i) slots_[slot(i)] = entries[i];
      pilots_[hash_of(entries[0] >> kRankBits, seed_) >> bucket_shift_] =
          static_cast<std::uint16_t>(pilot);
      return true;
    }
    while (placed > 0) is_taken[slot(--placed)] = false;
  }
  return false;
}

}  // namespace tokserve::tokenizers

#include "core/runtime/history_shard.hpp"

#include <iterator>
#include <utility>

#include "base/sizes.hpp"

namespace tokserve::core {
namespace {

// So a few times as many keys are remembered as entries would fit.
constexpr std::size_t kBytesPerSeenKey = 2 * kKiB;

std::size_t charge_for(const HistoryEntry& entry) noexcept {
  constexpr std::size_t kNodesAndHeaders = 256;
  return entry.allocated_bytes() + kNodesAndHeaders;
}

}  // namespace

HistoryShard::HistoryShard(std::size_t max_bytes) noexcept
    : seen_slots_(max_bytes / kBytesPerSeenKey),
      max_entry_bytes_(max_bytes - seen_slots_ * sizeof(std::uint32_t)) {}

HistoryShard::Entry HistoryShard::find(std::uint64_t key) {
  const std::lock_guard lock(mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  items_.splice(items_.begin(), items_, found->second);
  return found->second->entry;
}

bool HistoryShard::admits(std::uint64_t key) {
  const std::lock_guard lock(mutex_);
  if (entry_bytes_ < max_entry_bytes_ / 4) return true;
  if (seen_slots_ == 0) return false;
  seen_.resize(seen_slots_);
  const auto bits = static_cast<std::uint32_t>(key);
  return std::exchange(seen_[(key >> 32U) % seen_slots_], bits) == bits;
}

void HistoryShard::insert(std::uint64_t key, Entry entry) {
  const std::size_t bytes = charge_for(*entry);
  if (bytes > max_entry_bytes_) return;
  Items added;
  added.push_back({key, std::move(entry)});
  Items removed;

  const std::lock_guard lock(mutex_);
  if (const auto old = by_key_.find(key); old != by_key_.end()) remove(old->second, removed);
  for (; entry_bytes_ + bytes > max_entry_bytes_; ++evictions_) {
    remove(std::prev(items_.end()), removed);
  }
  by_key_.emplace(key, added.begin());
  items_.splice(items_.begin(), added);
  entry_bytes_ += bytes;
}

void HistoryShard::forget(std::optional<std::uint64_t> load_number) noexcept {
  Items removed;
  const std::lock_guard lock(mutex_);
  for (auto next = items_.begin(); next != items_.end();) {
    const auto item = next++;
    if (!load_number || item->entry->load_number() == load_number) remove(item, removed);
  }
  if (items_.empty()) seen_ = std::vector<std::uint32_t>();
}

HistoryShard::Usage HistoryShard::usage() const {
  const std::lock_guard lock(mutex_);
  return {entry_bytes_ + seen_.size() * sizeof(std::uint32_t), evictions_};
}

void HistoryShard::remove(Items::iterator item, Items& removed) noexcept {
  entry_bytes_ -= charge_for(*item->entry);
  by_key_.erase(item->key);
  removed.splice(removed.end(), items_, item);
}

}  // namespace tokserve::core

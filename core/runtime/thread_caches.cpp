#include "core/runtime/thread_caches.hpp"

#include <new>
#include <utility>

namespace tokserve::core {

CacheStats& CacheStats::operator+=(const CacheStats& other) noexcept {
  hits += other.hits;
  misses += other.misses;
  bytes += other.bytes;
  return *this;
}

tokenizers::WordCache& ThreadCaches::of_model(std::uint64_t load_number) {
  if (const auto found = caches_.find(load_number); found != caches_.end()) return found->second;

  const std::size_t share = max_bytes_ / (caches_.size() + 1);
  for (auto& [_, cache] : caches_) cache.set_max_bytes(share);
  return caches_.try_emplace(load_number, share).first->second;
}

void ThreadCaches::release() noexcept {
  released_ = measure();
  released_.bytes = 0;
  caches_.clear();
  publish_stats();
}

void ThreadCaches::retire(std::uint64_t load_number) noexcept {
  const std::lock_guard lock(retired_mutex_);
  try {
    retired_.push_back(load_number);
    has_retired_ = true;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it stays until release().
  }
}

void ThreadCaches::drop_retired() noexcept {
  if (!has_retired()) return;
  std::unique_lock lock(retired_mutex_);
  const std::vector<std::uint64_t> retired = std::exchange(retired_, {});
  has_retired_ = false;
  lock.unlock();

  for (const std::uint64_t load_number : retired) {
    const auto found = caches_.find(load_number);
    if (found == caches_.end()) continue;
    const tokenizers::WordCache::Counts counts = found->second.counts();
    released_ += {counts.lookups - counts.misses, counts.misses, 0};
    caches_.erase(found);
  }
  for (auto& [_, cache] : caches_) cache.set_max_bytes(max_bytes_ / caches_.size());
  publish_stats();
}

void ThreadCaches::publish_stats() noexcept {
  const CacheStats now = measure();
  hits_.store(now.hits, std::memory_order_relaxed);
  misses_.store(now.misses, std::memory_order_relaxed);
  bytes_.store(now.bytes, std::memory_order_relaxed);
}

CacheStats ThreadCaches::stats() const noexcept { return {hits_, misses_, bytes_}; }

CacheStats ThreadCaches::measure() const noexcept {
  CacheStats total = released_;
  for (const auto& [_, cache] : caches_) {
    const tokenizers::WordCache::Counts counts = cache.counts();
    total += {counts.lookups - counts.misses, counts.misses, cache.allocated_bytes()};
  }
  return total;
}

}  // namespace tokserve::core

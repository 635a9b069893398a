#include "core/runtime/history_cache.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <random>
#include <utility>

#include "base/hash.hpp"

namespace tokserve::core {
namespace {

constexpr std::size_t kMostShards = 32;
constexpr std::size_t kLeastShardBytes = 2 * kMiB;
// Only text without safe cuts makes a longer block, and its copy is charged to no request.
constexpr std::size_t kLongestKeptBlock = 128 * kKiB;

std::uint64_t random_word() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

std::uint64_t hash_scope(const HistoryScope& scope, std::uint64_t secret) noexcept {
  const std::uint64_t prefix_space = scope.add_prefix_space ? 1 + *scope.add_prefix_space : 0;
  const std::uint64_t options =
      hash_words(std::bit_cast<std::uintptr_t>(scope.control_tokens), prefix_space);
  const std::uint64_t model =
      hash_words(hash_words(scope.load_number, scope.variant_number), options);
  return XXH3_64bits_withSeed(scope.salt.data(), scope.salt.size(), secret ^ model);
}

// Authors are left out: the same text nearly always has the same ones.
std::uint64_t hash_block(const tokenizers::PromptBlock& block, std::uint64_t seed) noexcept {
  const std::uint64_t start = hash_words(std::bit_cast<std::uint32_t>(block.start.running_score),
                                         2 * block.start.continued_stages + block.start.is_first);
  return XXH3_64bits_withSeed(block.text.data(), block.text.size(), seed ^ start);
}

}  // namespace

HistoryCache::View::View(HistoryCache& cache, HistoryScope scope) noexcept
    : cache_(cache), scope_(std::move(scope)), seed_(hash_scope(scope_, cache.secret_)) {
  cache.last_use_.store(Clock::now(), std::memory_order_relaxed);
}

tokenizers::History::Lookup HistoryCache::View::recall(const tokenizers::PromptBlock& block,
                                                       Buffer<tokenizers::TokenId>& ids) {
  const std::uint64_t key = hash_block(block, seed_);
  Part& part = cache_.part_of(key);
  const HistoryShard::Entry entry = part.shard.find(key);
  if (!entry || !entry->is_of(scope_, block)) {
    part.misses.fetch_add(1, std::memory_order_relaxed);
    return {key};
  }
  part.hits.fetch_add(1, std::memory_order_relaxed);
  part.hit_bytes.fetch_add(block.text.size(), std::memory_order_relaxed);
  ids.append(entry->ids());
  return {key, entry->running_score()};
}

void HistoryCache::View::keep(std::uint64_t key, const tokenizers::PromptBlock& block,
                              std::span<const tokenizers::TokenId> ids, float running_score) {
  HistoryShard& shard = cache_.part_of(key).shard;
  if (block.text.size() > kLongestKeptBlock || !shard.admits(key)) return;
  shard.insert(key, std::make_shared<const HistoryEntry>(scope_, block, ids, running_score));
}

HistoryCache::HistoryCache(std::size_t max_bytes, std::size_t block_bytes)
    : block_bytes_(block_bytes), secret_(random_word()) {
  if (max_bytes == 0) return;
  const std::size_t shards = std::clamp<std::size_t>(max_bytes / kLeastShardBytes, 1, kMostShards);
  while (parts_.size() < shards) parts_.emplace_back(max_bytes / shards);
}

void HistoryCache::forget(std::uint64_t load_number) noexcept {
  for (Part& part : parts_) part.shard.forget(load_number);
}

void HistoryCache::release_if_unused_since(Clock::time_point time) noexcept {
  if (last_use_.load(std::memory_order_relaxed) > time) return;
  for (Part& part : parts_) part.shard.forget(std::nullopt);
}

HistoryCache::Stats HistoryCache::stats() const {
  Stats stats;
  for (const Part& part : parts_) {
    const HistoryShard::Usage usage = part.shard.usage();
    stats.hits += part.hits;
    stats.misses += part.misses;
    stats.hit_bytes += part.hit_bytes;
    stats.evictions += usage.evictions;
    stats.bytes += usage.bytes;
  }
  return stats;
}

}  // namespace tokserve::core

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "tokenizers/encoding/word_cache.hpp"

namespace tokserve::core {

struct CacheStats {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
  std::size_t bytes = 0;

  CacheStats& operator+=(const CacheStats& other) noexcept;
};

// The word caches of one thread: one for each model that it has used, sharing a limit equally.
// Only that thread may call it, except for retire(), has_retired() and stats().
class ThreadCaches {
 public:
  explicit ThreadCaches(std::size_t max_bytes) noexcept : max_bytes_(max_bytes) {}

  // The reference is valid until release() or drop_retired().
  [[nodiscard]] tokenizers::WordCache& of_model(std::uint64_t load_number);
  void release() noexcept;

  // Marks a model's cache for drop_retired(), which gives its share to the others.
  void retire(std::uint64_t load_number) noexcept;
  [[nodiscard]] bool has_retired() const noexcept { return has_retired_; }
  void drop_retired() noexcept;

  void publish_stats() noexcept;
  [[nodiscard]] CacheStats stats() const noexcept;  // As last published.

 private:
  [[nodiscard]] CacheStats measure() const noexcept;

  std::size_t max_bytes_;
  std::map<std::uint64_t, tokenizers::WordCache> caches_;
  CacheStats released_;  // The counts of caches that are gone.

  std::mutex retired_mutex_;
  std::vector<std::uint64_t> retired_;
  std::atomic<bool> has_retired_ = false;

  std::atomic<std::uint64_t> hits_ = 0;
  std::atomic<std::uint64_t> misses_ = 0;
  std::atomic<std::size_t> bytes_ = 0;
};

}  // namespace tokserve::core

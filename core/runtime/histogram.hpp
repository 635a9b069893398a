#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "base/clock.hpp"

namespace tokserve::core {

// Counts durations in fixed buckets. Any thread may call it.
class Histogram {
 public:
  // The upper bounds of all buckets but the last, which has none.
  static constexpr auto kBoundsInMicroseconds = std::to_array<std::int64_t>(
      {10, 25, 50, 100, 250, 500, 1'000, 2'500, 5'000, 10'000, 25'000, 50'000, 100'000, 250'000,
       500'000, 1'000'000, 2'500'000, 5'000'000, 10'000'000});
  static constexpr std::size_t kBuckets = kBoundsInMicroseconds.size() + 1;

  struct Snapshot {
    std::array<std::uint64_t, kBuckets> counts{};  // Not cumulative.
    Clock::duration sum{};
  };

  void observe(Clock::duration duration) noexcept {
    const std::int64_t micros = std::chrono::ceil<std::chrono::microseconds>(duration).count();
    const auto* bound = std::ranges::find_if(kBoundsInMicroseconds,
                                             [&](std::int64_t limit) { return micros <= limit; });
    const auto bucket = static_cast<std::size_t>(bound - kBoundsInMicroseconds.data());
    counts_[bucket].fetch_add(1, std::memory_order_relaxed);
    sum_.fetch_add(duration.count(), std::memory_order_relaxed);
  }

  void add_to(Snapshot& snapshot) const noexcept {
    for (std::size_t i = 0; i < kBuckets; ++i) {
      snapshot.counts[i] += counts_[i].load(std::memory_order_relaxed);
    }
    snapshot.sum += Clock::duration{sum_.load(std::memory_order_relaxed)};
  }

 private:
  std::array<std::atomic<std::uint64_t>, kBuckets> counts_{};
  std::atomic<Clock::rep> sum_ = 0;
};

}  // namespace tokserve::core

#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace tokserve::service {

// How the reloads have gone. Any thread may call it.
class ReloadMetrics {
 public:
  struct Counts {
    std::uint64_t succeeded = 0;
    std::uint64_t failed = 0;  // In the settings, or in any model.
    bool has_last_failed = false;
    std::map<std::string, std::uint64_t> failures_by_model;
  };

  void publish(Counts counts) {
    const std::lock_guard lock(mutex_);
    counts_ = std::move(counts);
  }
  [[nodiscard]] Counts counts() const {
    const std::lock_guard lock(mutex_);
    return counts_;
  }

 private:
  mutable std::mutex mutex_;
  Counts counts_;
};

}  // namespace tokserve::service

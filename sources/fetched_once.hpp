#pragma once

#include <exception>
#include <mutex>
#include <optional>
#include <stdexcept>

#include "sources/download_limits.hpp"

namespace tokserve::sources {

// Credentials that the first model to need them fetches for all. Any thread may call it.
template <typename Value>
class FetchedOnce {
 public:
  // Gives what `fetch` gave, or throws what it threw.
  template <typename Fetch>
  [[nodiscard]] Value get(const DownloadLimits& limits, Fetch fetch) {
    const std::scoped_lock lock(mutex_);
    // A failure stands for all the models, but for one that can afford to try harder.
    if (!value_ && limits.attempts > attempts_made_) {
      attempts_made_ = limits.attempts;
      try {
        value_ = fetch();
      } catch (const std::runtime_error&) {
        failure_ = std::current_exception();
      }
    }
    if (!value_) std::rethrow_exception(failure_);
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::optional<Value> value_;
  std::exception_ptr failure_;
  int attempts_made_ = 0;
};

}  // namespace tokserve::sources

#pragma once

#include <atomic>
#include <forward_list>
#include <string>
#include <string_view>
#include <utility>

namespace tokserve::service {

// The key that clients must send, or empty if none is asked for. Any thread may read it without a
// lock while one thread replaces it. For that, earlier keys are never freed.
class ApiKey {
 public:
  explicit ApiKey(std::string key) { replace(std::move(key)); }

  [[nodiscard]] std::string_view get() const noexcept {
    return *current_.load(std::memory_order_acquire);
  }
  void replace(std::string key) {
    current_.store(&keys_.emplace_front(std::move(key)), std::memory_order_release);
  }

 private:
  std::forward_list<std::string> keys_;
  std::atomic<const std::string*> current_ = nullptr;
};

}  // namespace tokserve::service

#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/clock.hpp"
#include "core/runtime/histogram.hpp"
#include "server/http/message.hpp"

namespace tokserve::service {

// The counts of one I/O thread, so that threads never write to the same memory. Any may read
// them. They are indexed by fixed sets, so clients cannot make them grow.
struct RequestMetrics {
  using Counter = std::atomic<std::uint64_t>;

  static constexpr std::array kStatuses = {http::Status::kOk,
                                           http::Status::kBadRequest,
                                           http::Status::kUnauthorized,
                                           http::Status::kNotFound,
                                           http::Status::kMethodNotAllowed,
                                           http::Status::kRequestTimeout,
                                           http::Status::kContentTooLarge,
                                           http::Status::kExpectationFailed,
                                           http::Status::kHeadersTooLarge,
                                           http::Status::kClientGone,
                                           http::Status::kInternalError,
                                           http::Status::kUnavailable};

  struct OfRoute {
    std::array<Counter, kStatuses.size()> requests{};
    core::Histogram duration;
  };

  explicit RequestMetrics(std::size_t route_count) : routes(route_count) {}

  void count(std::size_t route, http::Status status, Clock::duration duration) noexcept {
    for (std::size_t i = 0; i < kStatuses.size(); ++i) {
      if (kStatuses[i] == status) routes[route].requests[i].fetch_add(1, std::memory_order_relaxed);
    }
    routes[route].duration.observe(duration);
  }

  std::vector<OfRoute> routes;
};

}  // namespace tokserve::service

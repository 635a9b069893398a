#pragma once

#include <cstddef>

#include "base/clock.hpp"
#include "server/service/service.hpp"

namespace tokserve::service {

// What requests have freed stays in the heap of the thread that allocated it, or in an instance,
// where the budget cannot see it and the next requests may not reuse it. This gives it back to the
// system whenever it has grown by an eighth of the budget. One thread may use it.
class MemoryTrimmer {
 public:
  explicit MemoryTrimmer(const Service& service) noexcept : service_(service) {}

  // Call it often. It does nothing while the budget is little used.
  void tick(Clock::time_point now);

 private:
  [[nodiscard]] std::ptrdiff_t uncharged_bytes() const;

  const Service& service_;
  std::ptrdiff_t uncharged_after_trim_ = 0;  // The models and the caches, mostly.
  Clock::time_point next_look_;
  bool was_busy_ = false;
};

}  // namespace tokserve::service

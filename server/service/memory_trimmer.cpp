#include "server/service/memory_trimmer.hpp"

#include <algorithm>
#include <utility>

#include "base/process.hpp"

namespace tokserve::service {

void MemoryTrimmer::tick(Clock::time_point now) {
  if (now < next_look_) return;
  const std::size_t slack = std::max(service_.budget.limit() / 8, 8 * kMiB);
  const bool is_busy = service_.budget.used() > slack;
  if (!std::exchange(was_busy_, is_busy) && !is_busy) return;
  if (std::cmp_less(uncharged_bytes() - uncharged_after_trim_, slack)) return;

  const Clock::time_point start = Clock::now();
  service_.release_idle_memory();
  uncharged_after_trim_ = uncharged_bytes();
  // It locks the heaps, so it gets a tenth of the time at most.
  next_look_ = start + 10 * (Clock::now() - start);
}

std::ptrdiff_t MemoryTrimmer::uncharged_bytes() const {
  return static_cast<std::ptrdiff_t>(resident_bytes()) -
         static_cast<std::ptrdiff_t>(service_.budget.used());
}

}  // namespace tokserve::service

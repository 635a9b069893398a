#pragma once

#include <atomic>
#include <exception>

#include "core/clock.hpp"
#include "core/instance_pool.hpp"
#include "core/slice.hpp"

namespace tokserve {

class Scheduler;

// Work that a Scheduler runs slice by slice, each on any worker. From when it is handed over
// until on_return() its owner must keep it alive, and may call nothing but cancel().
class Job : private InstancePool::Waiter {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  // No further slice runs, ever: the job returns with Cancelled, unless it finishes first.
  void cancel() noexcept { cancelled_.store(true, std::memory_order_relaxed); }
  [[nodiscard]] bool is_cancelled() const noexcept { return cancelled_; }

 private:
  friend class Scheduler;

  // Returns true to go back to the owner, and false to run again.
  virtual bool run(Slice& slice) = 0;
  // Runs on a worker. `error` is what run() threw, Overloaded, Cancelled or null.
  virtual void on_return(std::exception_ptr error) noexcept = 0;

  void on_lease(Lease lease) noexcept final;

  Scheduler* scheduler_ = nullptr;
  Lease lease_;
  Clock::time_point submitted_at_;
  bool has_started_ = false;  // It has had a slice that did not end in waiting for an instance.
  std::atomic<bool> cancelled_ = false;
};

}  // namespace tokserve

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>

#include "base/clock.hpp"
#include "core/runtime/instance_pool.hpp"
#include "core/runtime/slice.hpp"

namespace tokserve::core {

class Scheduler;

// Work that a Scheduler runs slice by slice, each on any worker. From when it is handed over
// until on_return() its owner must keep it alive, and may call nothing but cancel().
class Job : private InstancePool::Waiter, private Slice::HelperSpawner {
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
  // Asked when run() has returned true. If so, its helpers work on while the owner has it, and
  // the owner must resume it, even if only to have it cancelled.
  [[nodiscard]] virtual bool is_only_paused() const noexcept { return false; }

  void on_lease(Lease lease) noexcept final;
  void ask_for_help(SharedWork& work) final;

  Scheduler* scheduler_ = nullptr;
  Lease lease_;
  Clock::time_point submitted_at_;
  bool has_started_ = false;  // It has had a slice that did not end in waiting for an instance.
  bool has_asked_for_help_ = false;
  std::atomic<bool> cancelled_ = false;

  // These are under the scheduler's mutex.
  enum class Awaits : std::uint8_t { kNothing, kAnyHelper, kAllHelpers };
  std::size_t helpers_ = 0;  // At work now.
  Awaits awaits_ = Awaits::kNothing;
  std::exception_ptr error_;  // To return with, after all helpers.
};

}  // namespace tokserve::core

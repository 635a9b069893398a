#pragma once

#include <chrono>
#include <utility>

#include "base/clock.hpp"
#include "core/runtime/instance_pool.hpp"
#include "core/runtime/shared_work.hpp"
#include "core/runtime/thread_caches.hpp"

namespace tokserve::core {

// One short turn of a job on a thread, and what the job may borrow for that long.
class Slice {
 public:
  static constexpr Clock::duration kDuration = std::chrono::milliseconds{2};

  // Finds idle workers for a job.
  class HelperSpawner {
   public:
    virtual void ask_for_help(SharedWork& work) = 0;

   protected:
    ~HelperSpawner() = default;
  };

  // `lease` is the one that the job waited for, if it did. Without a spawner no help comes.
  Slice(ThreadCaches& caches, Clock::time_point end, Lease lease = {},
        HelperSpawner* spawner = nullptr) noexcept
      : caches_(caches), end_(end), lease_(std::move(lease)), spawner_(spawner) {}
  Slice(const Slice&) = delete;
  Slice& operator=(const Slice&) = delete;
  ~Slice() { caches_.publish_stats(); }

  // Whether the job should stop and let others run.
  [[nodiscard]] bool is_over() const noexcept { return Clock::now() >= end_; }
  [[nodiscard]] ThreadCaches& caches() const noexcept { return caches_; }

  // If this is empty the job must stop. It goes on when its turn at the pool has come, and must
  // then ask the same pool again.
  [[nodiscard]] Lease lease(InstancePool& pool) {
    Lease lease = lease_ ? std::move(lease_) : pool.try_acquire();
    if (!lease) awaited_pool_ = &pool;
    return lease;
  }
  [[nodiscard]] InstancePool* awaited_pool() const noexcept { return awaited_pool_; }

  // Offers one piece of the work to a worker that has nothing else to do. The work must last
  // until the job has returned for good.
  void ask_for_help(SharedWork& work) {
    if (spawner_ != nullptr) spawner_->ask_for_help(work);
  }
  // The job must stop after this. It goes on when a helper has ended its slice, or none is at work.
  void await_helpers() noexcept { awaits_helpers_ = true; }
  [[nodiscard]] bool awaits_helpers() const noexcept { return awaits_helpers_; }

 private:
  ThreadCaches& caches_;
  Clock::time_point end_;
  Lease lease_;
  HelperSpawner* spawner_;
  InstancePool* awaited_pool_ = nullptr;
  bool awaits_helpers_ = false;
};

}  // namespace tokserve::core

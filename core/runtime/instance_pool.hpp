#pragma once

#include <cstddef>
#include <deque>
#include <mutex>
#include <vector>

#include "core/runtime/instance.hpp"

namespace tokserve::core {

class InstancePool;

// Sole use of one instance, which goes back when the lease is destroyed. The pool must outlive
// the lease. A lease may move to another thread.
class Lease {
 public:
  Lease() = default;
  Lease(Lease&& other) noexcept;  // Leaves `other` empty.
  Lease& operator=(Lease&& other) noexcept;
  ~Lease() { reset(); }

  explicit operator bool() const noexcept { return instance_ != nullptr; }
  [[nodiscard]] Instance* get() const noexcept { return instance_; }
  void reset() noexcept;

 private:
  friend class InstancePool;
  Lease(InstancePool& pool, Instance& instance) noexcept : pool_(&pool), instance_(&instance) {}

  InstancePool* pool_ = nullptr;
  Instance* instance_ = nullptr;
};

// A fixed number of instances of one model. Instances go round first in, first out, and waiters
// are served first come, first served. Nothing blocks. Any thread may call it.
class InstancePool {
 public:
  class Waiter {
   public:
    // Runs on the thread that ended the previous lease, with no lock held.
    virtual void on_lease(Lease lease) noexcept = 0;

   protected:
    ~Waiter() = default;
  };

  struct Usage {
    std::size_t size;
    std::size_t leased;
    std::size_t waiters;
  };

  explicit InstancePool(std::size_t size);

  // Empty if no instance is free. None is while anyone waits, so this cannot jump the queue.
  [[nodiscard]] Lease try_acquire();
  // Calls waiter.on_lease() once: now if an instance is free, else when its turn comes.
  void acquire(Waiter& waiter);

  // Frees the buffers of the instances that are not leased.
  void release_idle_memory();
  [[nodiscard]] Usage usage() const;

 private:
  friend class Lease;

  [[nodiscard]] Lease take_oldest() noexcept;
  void give_back(Instance& instance) noexcept;

  std::vector<Instance> instances_;

  mutable std::mutex mutex_;
  // A ring, since a deque would allocate as the instances go round.
  std::vector<Instance*> free_;
  std::size_t oldest_free_ = 0;
  std::size_t free_count_;
  std::deque<Waiter*> waiters_;
};

}  // namespace tokserve::core

#include "core/runtime/instance_pool.hpp"

#include <utility>

#include "config/settings.hpp"

namespace tokserve::core {
namespace {

// Only a long text with no safe cut needs more, and what it took is not worth keeping.
constexpr std::size_t kKeptScratchBytes = 8 * kMiB;

}  // namespace

Lease::Lease(Lease&& other) noexcept
    : pool_(other.pool_), instance_(std::exchange(other.instance_, nullptr)) {}

Lease& Lease::operator=(Lease&& other) noexcept {
  if (this != &other) {
    reset();
    pool_ = other.pool_;
    instance_ = std::exchange(other.instance_, nullptr);
  }
  return *this;
}

void Lease::reset() noexcept {
  if (instance_ != nullptr) pool_->give_back(*std::exchange(instance_, nullptr));
}

InstancePool::InstancePool(std::size_t size) : instances_(size), free_count_(size) {
  for (Instance& instance : instances_) free_.push_back(&instance);
}

Lease InstancePool::try_acquire() {
  const std::lock_guard lock(mutex_);
  return free_count_ > 0 ? take_oldest() : Lease();
}

void InstancePool::acquire(Waiter& waiter) {
  std::unique_lock lock(mutex_);
  if (free_count_ == 0) {
    waiters_.push_back(&waiter);
    return;
  }
  Lease lease = take_oldest();
  lock.unlock();
  waiter.on_lease(std::move(lease));
}

void InstancePool::release_idle_memory() {
  const std::lock_guard lock(mutex_);
  for (std::size_t i = 0; i < free_count_; ++i) {
    free_[(oldest_free_ + i) % free_.size()]->release_memory_above(0);
  }
}

InstancePool::Usage InstancePool::usage() const {
  const std::lock_guard lock(mutex_);
  return {free_.size(), free_.size() - free_count_, waiters_.size()};
}

Lease InstancePool::take_oldest() noexcept {
  Instance& instance = *free_[oldest_free_];
  oldest_free_ = (oldest_free_ + 1) % free_.size();
  --free_count_;
  return {*this, instance};
}

void InstancePool::give_back(Instance& instance) noexcept {
  instance.release_memory_above(kKeptScratchBytes);

  std::unique_lock lock(mutex_);
  if (waiters_.empty()) {
    free_[(oldest_free_ + free_count_++) % free_.size()] = &instance;
    return;
  }
  Waiter& waiter = *waiters_.front();
  waiters_.pop_front();
  lock.unlock();
  waiter.on_lease(Lease(*this, instance));
}

}  // namespace tokserve::core

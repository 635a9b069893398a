#include "core/scheduler.hpp"

#include <exception>
#include <utility>

#include "core/errors.hpp"
#include "core/process.hpp"

namespace tokserve {

void Job::on_lease(Lease lease) noexcept {
  lease_ = std::move(lease);
  scheduler_->on_lease(*this);
}

Scheduler::Scheduler(Options options) : options_(std::move(options)) {
  try {
    for (std::size_t i = 0; i < options_.workers; ++i) {
      ThreadCaches& caches = caches_.emplace_back(options_.cache_bytes);
      workers_.emplace_back([this, &caches] { work(caches); });
    }
  } catch (...) {
    stop();
    throw;
  }
}

void Scheduler::stop() noexcept {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  has_work_.notify_all();
  for (std::thread& worker : workers_) worker.join();
  workers_.clear();
}

bool Scheduler::try_submit(Job& job) {
  job.scheduler_ = this;
  job.submitted_at_ = Clock::now();
  job.has_started_ = false;
  {
    const std::lock_guard lock(mutex_);
    if (is_full()) return false;
    fresh_.push_back(&job);
    ++waiting_;
  }
  has_work_.notify_one();
  return true;
}

void Scheduler::resume(Job& job) {
  {
    const std::lock_guard lock(mutex_);
    unfinished_.push_back(&job);
    ++waiting_;
  }
  has_work_.notify_one();
}

void Scheduler::on_lease(Job& job) noexcept {
  // Notifying under the lock keeps the scheduler alive until this call is done with it.
  const std::lock_guard lock(mutex_);
  leased_.push_back(&job);
  has_work_.notify_one();
}

CacheStats Scheduler::cache_stats() const noexcept {
  CacheStats total;
  for (const ThreadCaches& caches : caches_) total += caches.stats();
  return total;
}

void Scheduler::work(ThreadCaches& caches) {
  name_this_thread("tokserve-worker");
  while (Job* job = wait_for_job(caches)) {
    std::exception_ptr error;
    try {
      if (!run_slice(*job, caches)) continue;
    } catch (...) {
      error = std::current_exception();
    }
    job->on_return(std::move(error));
  }
}

// Returns null when it is time to stop.
Job* Scheduler::wait_for_job(ThreadCaches& caches) {
  std::unique_lock lock(mutex_);
  Job* job = nullptr;
  const auto has_news = [&] {
    job = pop_job();
    return job != nullptr || (is_stopping_ && waiting() == 0);
  };

  const bool releases = options_.idle_release > Clock::duration::zero();
  if (releases && !has_work_.wait_for(lock, options_.idle_release, has_news)) {
    lock.unlock();
    caches.release();
    if (options_.on_idle) options_.on_idle();
    lock.lock();
  }
  if (job == nullptr) has_work_.wait(lock, has_news);
  if (job == nullptr) has_work_.notify_all();  // Others may have slept through the last job.
  return job;
}

Job* Scheduler::pop_job() noexcept {
  std::deque<Job*>* queue = &leased_;
  if (queue->empty()) {
    const bool takes_fresh = unfinished_.empty() || (is_turn_of_fresh_ && !fresh_.empty());
    queue = takes_fresh ? &fresh_ : &unfinished_;
    if (queue->empty()) return nullptr;
    is_turn_of_fresh_ = !takes_fresh;
  }
  Job* job = queue->front();
  queue->pop_front();
  --waiting_;
  return job;
}

// Returns whether the job goes back to its owner. If not, another worker may already have it.
bool Scheduler::run_slice(Job& job, ThreadCaches& caches) {
  const Clock::time_point now = Clock::now();
  const Clock::duration waited = now - job.submitted_at_;
  bool is_finished = false;
  InstancePool* awaited_pool = nullptr;
  {
    Slice slice(caches, now + Slice::kDuration, std::move(job.lease_));
    if (job.is_cancelled()) throw Cancelled();
    if (!job.has_started_ && waited > options_.queue_timeout) {
      throw Overloaded(Overloaded::Reason::kQueueTimeout);
    }
    is_finished = job.run(slice);
    awaited_pool = slice.awaited_pool();
  }

  if (!is_finished && awaited_pool != nullptr) {
    wait_for_instance(job, *awaited_pool);
    return false;
  }
  if (!std::exchange(job.has_started_, true)) queue_wait_.observe(waited);
  if (!is_finished) {
    // This worker looks at the queue next, so none needs waking.
    const std::lock_guard lock(mutex_);
    unfinished_.push_back(&job);
    ++waiting_;
  }
  return is_finished;
}

void Scheduler::wait_for_instance(Job& job, InstancePool& pool) {
  if (!job.has_started_ && pool.usage().waiters >= options_.max_pool_waiters) {
    throw Overloaded(Overloaded::Reason::kQueueFull);
  }
  std::unique_lock lock(mutex_);
  ++waiting_;
  lock.unlock();
  try {
    pool.acquire(job);
  } catch (...) {
    lock.lock();
    --waiting_;
    throw;
  }
}

}  // namespace tokserve

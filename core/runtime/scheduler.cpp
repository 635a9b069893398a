#include "core/runtime/scheduler.hpp"

#include <exception>
#include <utility>

#include "base/process.hpp"
#include "core/runtime/errors.hpp"

namespace tokserve::core {

void Job::on_lease(Lease lease) noexcept {
  lease_ = std::move(lease);
  scheduler_->on_lease(*this);
}

void Job::ask_for_help(SharedWork& work) {
  has_asked_for_help_ = true;
  scheduler_->offer({this, &work});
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

void Scheduler::retire_caches(std::uint64_t load_number) noexcept {
  // Under the lock, so that no worker is between its look at the caches and its sleep.
  const std::lock_guard lock(mutex_);
  for (ThreadCaches& caches : caches_) caches.retire(load_number);
  has_work_.notify_all();
}

void Scheduler::on_lease(Job& job) noexcept {
  // Notifying under the lock keeps the scheduler alive until this call is done with it.
  const std::lock_guard lock(mutex_);
  leased_.push_back(&job);
  has_work_.notify_one();
}

void Scheduler::offer(Turn turn) {
  {
    const std::lock_guard lock(mutex_);
    offers_.push_back(turn);
  }
  has_work_.notify_one();
}

CacheStats Scheduler::cache_stats() const noexcept {
  CacheStats total;
  for (const ThreadCaches& caches : caches_) total += caches.stats();
  return total;
}

void Scheduler::work(ThreadCaches& caches) {
  name_this_thread("tokserve-worker");
  make_this_thread_nicer(options_.niceness);
  for (Turn turn; (turn = wait_for_turn(caches)).job != nullptr;) {
    if (turn.shared != nullptr) {
      help(turn, caches);
      continue;
    }
    std::exception_ptr error;
    try {
      if (!run_slice(*turn.job, caches)) continue;
    } catch (...) {
      error = std::current_exception();
    }
    return_job(*turn.job, std::move(error));
  }
}

// The owner may destroy a job that is back for good, so its last helper returns it, if it has any.
void Scheduler::return_job(Job& job, std::exception_ptr error) noexcept {
  if (job.has_asked_for_help_ && (error || !job.is_only_paused())) {
    job.has_asked_for_help_ = false;
    const std::lock_guard lock(mutex_);
    std::erase_if(offers_, [&job](const Turn& offered) { return offered.job == &job; });
    if (job.helpers_ > 0) {
      job.awaits_ = Job::Awaits::kAllHelpers;
      job.error_ = std::move(error);
      return;
    }
  }
  job.on_return(std::move(error));
}

void Scheduler::help(Turn turn, ThreadCaches& caches) {
  Job& job = *turn.job;
  bool needs_another_slice = false;
  if (!job.is_cancelled()) {
    Slice slice(caches, Clock::now() + Slice::kDuration);
    needs_another_slice = turn.shared->help(slice);
  }

  std::unique_lock lock(mutex_);
  --job.helpers_;
  if (job.awaits_ == Job::Awaits::kAllHelpers) {
    if (job.helpers_ > 0) return;
    job.awaits_ = Job::Awaits::kNothing;
    lock.unlock();
    return job.on_return(std::exchange(job.error_, nullptr));
  }
  // This worker looks at the queues next, so another needs waking only if both have grown.
  if (needs_another_slice) offers_.push_back(turn);
  if (std::exchange(job.awaits_, Job::Awaits::kNothing) == Job::Awaits::kAnyHelper) {
    unfinished_.push_back(&job);
    ++waiting_;
    if (needs_another_slice) has_work_.notify_one();
  }
}

// Returns none when it is time to stop.
Scheduler::Turn Scheduler::wait_for_turn(ThreadCaches& caches) {
  std::unique_lock lock(mutex_);
  Turn turn;
  const auto has_news = [&] {
    while (caches.has_retired()) {
      lock.unlock();
      caches.drop_retired();
      lock.lock();
    }
    turn = pop_turn();
    return turn.job != nullptr || (is_stopping_ && waiting() == 0);
  };

  const bool releases = options_.idle_release > Clock::duration::zero();
  if (releases && !has_work_.wait_for(lock, options_.idle_release, has_news)) {
    lock.unlock();
    caches.release();
    if (options_.on_idle) options_.on_idle();
    lock.lock();
  }
  if (turn.job == nullptr) has_work_.wait(lock, has_news);
  if (turn.job == nullptr) has_work_.notify_all();  // Others may have slept through the last job.
  return turn;
}

Scheduler::Turn Scheduler::pop_turn() noexcept {
  if (Job* job = pop_job()) return {job};
  if (offers_.empty()) return {};
  const Turn turn = offers_.front();
  offers_.pop_front();
  ++turn.job->helpers_;
  return turn;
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
  bool awaits_helpers = false;
  InstancePool* awaited_pool = nullptr;
  {
    Slice slice(caches, now + Slice::kDuration, std::move(job.lease_), &job);
    if (job.is_cancelled()) throw Cancelled();
    if (!job.has_started_ && waited > options_.queue_timeout) {
      throw Overloaded(Overloaded::Reason::kQueueTimeout);
    }
    is_finished = job.run(slice);
    awaits_helpers = slice.awaits_helpers();
    awaited_pool = slice.awaited_pool();
  }

  if (!is_finished && awaited_pool != nullptr) {
    wait_for_instance(job, *awaited_pool);
    return false;
  }
  if (!std::exchange(job.has_started_, true)) queue_wait_.observe(waited);
  if (is_finished) return true;

  const std::lock_guard lock(mutex_);
  if (awaits_helpers && job.helpers_ > 0) {
    job.awaits_ = Job::Awaits::kAnyHelper;
  } else {
    // This worker looks at the queue next, so none needs waking.
    unfinished_.push_back(&job);
    ++waiting_;
  }
  return false;
}

void Scheduler::wait_for_instance(Job& job, InstancePool& pool) {
  if (!job.has_started_ && pool.usage().waiters >= max_pool_waiters_) {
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

}  // namespace tokserve::core

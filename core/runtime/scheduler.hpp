#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/clock.hpp"
#include "core/runtime/histogram.hpp"
#include "core/runtime/job.hpp"
#include "core/runtime/thread_caches.hpp"

namespace tokserve::core {

// The workers and their bounded queue. Any thread may call it.
//
// New jobs start in the order of their arrival, and unfinished ones go round in order too. The
// two kinds take turns, so a new job waits for one slice of long work, however much there is.
// Only a worker that finds neither kind helps with the work that a job has offered to share.
class Scheduler {
 public:
  struct Options {
    std::size_t workers = 1;
    int niceness = 0;             // Of each worker, above that of the process.
    std::size_t cache_bytes = 0;  // For each worker.
    std::size_t max_queue = 1;    // Jobs that wait, for a worker or for an instance.
    // How many of those may wait for one pool, so that a busy model leaves room for the others.
    std::size_t max_pool_waiters = 1;
    Clock::duration queue_timeout{};  // A job that has not started by then never does.
    Clock::duration idle_release{};   // A worker this long idle frees its caches. 0 means never.
    std::function<void()> on_idle;    // It then calls this, if it is set.
  };

  explicit Scheduler(Options options);
  ~Scheduler() { stop(); }

  // Waits for the jobs that it holds to return, and ends the workers. No job may follow.
  void stop() noexcept;

  // Takes a new job, unless the queue is full.
  [[nodiscard]] bool try_submit(Job& job);
  // Takes a job that has returned and has more to do. It is never refused and never times out.
  void resume(Job& job);

  // Has each worker drop its cache for this model: at once if it is idle, else after its slice.
  void retire_caches(std::uint64_t load_number) noexcept;
  void set_max_pool_waiters(std::size_t count) noexcept { max_pool_waiters_ = count; }

  [[nodiscard]] std::size_t waiting() const noexcept {
    return waiting_.load(std::memory_order_relaxed);
  }
  [[nodiscard]] bool is_full() const noexcept { return waiting() >= options_.max_queue; }
  [[nodiscard]] const Histogram& queue_wait() const noexcept { return queue_wait_; }
  [[nodiscard]] CacheStats cache_stats() const noexcept;

 private:
  friend class Job;

  // A slice to run: the job's own, or with `shared`, a helper's. Without a job, there is none.
  struct Turn {
    Job* job = nullptr;
    SharedWork* shared = nullptr;
  };

  void work(ThreadCaches& caches);
  [[nodiscard]] Turn wait_for_turn(ThreadCaches& caches);
  [[nodiscard]] Turn pop_turn() noexcept;
  [[nodiscard]] Job* pop_job() noexcept;
  [[nodiscard]] bool run_slice(Job& job, ThreadCaches& caches);
  void wait_for_instance(Job& job, InstancePool& pool);
  void on_lease(Job& job) noexcept;
  void offer(Turn turn);
  void help(Turn turn, ThreadCaches& caches);
  void return_job(Job& job, std::exception_ptr error) noexcept;

  const Options options_;
  std::atomic<std::size_t> max_pool_waiters_ = options_.max_pool_waiters;
  std::deque<ThreadCaches> caches_;
  Histogram queue_wait_;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<Job*> leased_;  // They go first, since each keeps an instance from other jobs.
  std::deque<Job*> fresh_;
  std::deque<Job*> unfinished_;
  std::deque<Turn> offers_;
  bool is_turn_of_fresh_ = true;
  bool is_stopping_ = false;
  std::atomic<std::size_t> waiting_ = 0;  // Changed under the mutex, and read without it.

  std::vector<std::thread> workers_;
};

}  // namespace tokserve::core

#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

#include "base/clock.hpp"
#include "bulk/block_job.hpp"

namespace tokserve::bulk {

// How long workers have had nothing to do, on average over them, and why.
struct IdleTimes {
  Clock::duration for_input{};
  Clock::duration for_output{};
};

// The blocks between the reader and the writer, in the order of the input. It bounds how many
// there are, and owns their jobs. As it sees all three sides, it also knows who waits for whom.
class BlockQueue {
 public:
  explicit BlockQueue(std::size_t workers) : workers_(workers) {}

  // For the reader. The first waits until another block may be read, and gives a job to reuse, if
  // there is one. It throws Cancelled once `stop` is requested.
  [[nodiscard]] std::unique_ptr<BlockJob> wait_for_room(const std::stop_token& stop);
  void push(std::unique_ptr<BlockJob> job);  // Before it goes to the workers.
  void close(std::exception_ptr error) noexcept;

  // For the workers.
  void on_return(const BlockJob& job) noexcept;

  // For the writer. The first waits until the oldest job has returned. After the last one it gives
  // null, or throws the reader's error. Follow it with one of the other two.
  [[nodiscard]] BlockJob* wait_for_oldest();
  void keep_oldest();  // Before it goes back to the workers.
  void pop_oldest();

  void cancel_all() noexcept;
  [[nodiscard]] IdleTimes idle_times() const;

 private:
  struct Queued {
    std::unique_ptr<BlockJob> job;
    std::size_t bytes;
    bool has_returned = false;
  };

  // Each change is made under this, which first books the time since the one before.
  [[nodiscard]] std::unique_lock<std::mutex> lock_for_change();
  void book_time() noexcept;
  [[nodiscard]] bool has_room() const noexcept;

  const std::size_t workers_;
  mutable std::mutex mutex_;
  std::condition_variable_any has_shrunk_;
  std::condition_variable has_news_;

  std::deque<Queued> queued_;
  std::vector<std::unique_ptr<BlockJob>> spare_;
  std::size_t bytes_ = 0;
  std::size_t at_work_ = 0;
  bool is_reading_ = true;
  bool is_writing_ = false;
  bool is_closed_ = false;
  std::exception_ptr error_;

  Clock::time_point booked_until_ = Clock::now();
  IdleTimes idle_;
};

}  // namespace tokserve::bulk

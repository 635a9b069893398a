#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace tokserve::chat {

// A function that can stop deep in its calls and go on later. It has a thread for the sake of its
// stack, and runs only while the caller of resume() waits, so the two share data without locks.
// One thread may use it at a time.
class PausableWork {
 public:
  // The work begins in the first resume(). Throws std::bad_alloc if there is no room for a thread.
  explicit PausableWork(std::function<void()> work);
  PausableWork(const PausableWork&) = delete;
  PausableWork& operator=(const PausableWork&) = delete;
  // Paused work is unwound by an exception, which it must let through.
  ~PausableWork();

  // Runs the work until it pauses or ends, and returns whether it has ended. Throws what it throws.
  [[nodiscard]] bool resume();
  // Only for the work itself.
  void pause();

 private:
  void run_to_end(const std::function<void()>& work) noexcept;
  void give_turn(bool to_work);
  void await_turn(bool of_work);

  std::mutex mutex_;
  std::condition_variable turn_changed_;
  bool is_works_turn_ = false;  // Under the mutex. The rest belongs to whoever has the turn.
  bool is_abandoned_ = false;
  bool has_ended_ = false;
  std::exception_ptr error_;
  std::thread thread_;
};

}  // namespace tokserve::chat

#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <cstdint>

#include "base/clock.hpp"

namespace tokserve::python {

// A stretch of the engine's work, in which other Python threads run. No Python object may be made,
// changed or freed while it lasts. It starts and ends with the interpreter lock held.
//
// A fork, and the end of the process, wait until each such stretch has ended or is at a checkpoint.
// So no call holds a library's lock across a fork, and no table is freed under a daemon thread.
class Unlocked {
 public:
  // Call it once, as the module is imported.
  static void prepare_process();

  // For tiny work it keeps the lock until the first checkpoint, since getting that back can take
  // as long as another thread's whole turn.
  explicit Unlocked(std::size_t bytes_of_work = SIZE_MAX) noexcept {
    constexpr std::size_t kTinyBytes = 512;
    if (bytes_of_work > kTinyBytes) release();
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
    if (thread_ != nullptr) acquire();
  }

  [[nodiscard]] bool is_checkpoint_due() const noexcept { return Clock::now() >= next_checkpoint_; }
  // If one is due, lets Python's signal handlers run, and throws what they raise.
  void checkpoint();

 private:
  void release() noexcept;
  void acquire() noexcept;

  PyThreadState* thread_ = nullptr;  // Null while the lock is held.
  Clock::time_point next_checkpoint_;
};

// The same checkpoints for long work that holds the lock.
class SignalChecks {
 public:
  void after(std::size_t items) {
    constexpr std::size_t kItemsBetweenChecks = std::size_t{1} << 16U;
    items_ += items;
    if (items_ < kItemsBetweenChecks) return;
    items_ = 0;
    if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
  }

 private:
  std::size_t items_ = 0;
};

}  // namespace tokserve::python

#include "python/unlocked.hpp"

#include <cxxabi.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

namespace tokserve::python {
namespace {

constexpr std::chrono::milliseconds kBetweenCheckpoints{100};

std::atomic<std::size_t> unlocked_threads = 0;

// Whoever calls this holds the interpreter lock, or has ended the interpreter, so none can start.
void wait_for_unlocked_threads() {
  while (unlocked_threads > 0) std::this_thread::sleep_for(std::chrono::microseconds{50});
}

// A thread that finds the lock taken goes to sleep, and waking it takes longer than encoding a few
// kilobytes does. Threads that call in a loop hold it only for microseconds, so one that comes back
// from the engine spins for a while if it knows that another has just done so. That must outlast
// the waking of a thread, or one that has slept never gets back in step.
class LockTurns {
 public:
  constexpr LockTurns() noexcept = default;

  void wait_for_turn() noexcept {
    constexpr std::chrono::microseconds kShortTurn{200};
    constexpr std::chrono::microseconds kUsualTurn{10};
    const Clock::time_point start = Clock::now();
    for (Clock::time_point now = start; now - start < kShortTurn; now = Clock::now()) {
      Clock::time_point taken = taken_at_.load(std::memory_order_relaxed);
      if (now - taken > kShortTurn && taken_at_.compare_exchange_weak(taken, now)) return;
      if (now - start > kUsualTurn) std::this_thread::yield();  // The other may want this core.
    }
  }
  void end_turn() noexcept { taken_at_.store({}, std::memory_order_relaxed); }

 private:
  alignas(64) std::atomic<Clock::time_point> taken_at_ = Clock::time_point();
};

constinit LockTurns lock_turns;

}  // namespace

void Unlocked::prepare_process() {
  const auto before_fork = [] {
    if (Py_IsInitialized() != 0 && PyGILState_Check() != 0) wait_for_unlocked_threads();
  };
  pthread_atfork(before_fork, nullptr, [] { unlocked_threads = 0; });
  Py_AtExit(wait_for_unlocked_threads);
}

void Unlocked::checkpoint() {
  if (!is_checkpoint_due()) return;
  if (thread_ != nullptr) acquire();
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
  release();
}

void Unlocked::release() noexcept {
  ++unlocked_threads;
  thread_ = PyEval_SaveThread();
  lock_turns.end_turn();
  next_checkpoint_ = Clock::now() + kBetweenCheckpoints;
}

void Unlocked::acquire() noexcept {
  --unlocked_threads;
  lock_turns.wait_for_turn();
  try {
    PyEval_RestoreThread(std::exchange(thread_, nullptr));
  } catch (const abi::__forced_unwind&) {
    // Before 3.14, Python ends a daemon thread that asks for the lock as the process exits. That
    // would unwind through destructors which need the lock.
    for (;;) pause();
  }
}

}  // namespace tokserve::python

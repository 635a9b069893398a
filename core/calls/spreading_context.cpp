#include "core/calls/spreading_context.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/process.hpp"
#include "config/resources.hpp"
#include "core/runtime/slice.hpp"

namespace tokserve::core {
namespace {

// What all the calls of the process share. The child of a fork starts afresh, since it has none of
// the helpers, and is often given CPUs of its own.
class HelperBudget {
 public:
  constexpr HelperBudget() noexcept = default;

  // Reading the quota takes longer than a small batch does, so it is done about once a second.
  [[nodiscard]] std::size_t cpus() noexcept {
    const Clock::time_point now = Clock::now();
    if (now < cpus_known_until_.load()) return cpus_;
    try {
      cpus_ = config::Resources::of_this_process().cpus;
    } catch (const std::exception&) {
      cpus_ = 1;
    }
    cpus_known_until_ = now + std::chrono::seconds{1};
    return cpus_;
  }

  [[nodiscard]] bool try_take() noexcept {
    if (++helpers_ < cpus_) return true;
    give_back(1);
    return false;
  }
  void give_back(std::size_t count) noexcept { helpers_ -= count; }

  void reset() noexcept {
    helpers_ = 0;
    cpus_known_until_ = Clock::time_point();
  }

 private:
  std::atomic<std::size_t> helpers_ = 0;
  std::atomic<std::size_t> cpus_ = 1;
  std::atomic<Clock::time_point> cpus_known_until_ = Clock::time_point();
};

constinit HelperBudget helper_budget;
[[maybe_unused]] const int kResetsAtFork =
    pthread_atfork(nullptr, nullptr, [] { helper_budget.reset(); });

}  // namespace

class SpreadingContext::Helpers {
 public:
  Helpers(CallStates& states, SharedWork& work, std::size_t most) noexcept
      : states_(states), work_(work), most_(most) {}

  ~Helpers() {
    {
      const std::lock_guard lock(mutex_);
      is_stopping_ = true;
    }
    has_offer_.notify_all();
    for (std::thread& thread : threads_) thread.join();
    helper_budget.give_back(threads_.size());
  }

  void offer() {
    std::unique_lock lock(mutex_);
    const bool are_all_busy = ++offers_ + working_ > threads_.size();
    lock.unlock();
    has_offer_.notify_one();
    if (are_all_busy && threads_.size() < most_) start_one();
  }

  void await() {
    std::unique_lock lock(mutex_);
    has_ended_slice_.wait(lock, [this] { return has_news_ || working_ == 0; });
    has_news_ = false;
  }

 private:
  // The call can do all of its work alone, so a thread that cannot be had is no error.
  void start_one() noexcept {
    if (!helper_budget.try_take()) return;
    try {
      threads_.emplace_back([this, state = states_.borrow()] { help(*state); });
    } catch (const std::exception&) {
      helper_budget.give_back(1);
      most_ = threads_.size();
    }
  }

  void help(CallState& state) {
    name_this_thread("tokserve-helper");
    std::unique_lock lock(mutex_);
    for (;;) {
      has_offer_.wait(lock, [this] { return offers_ > 0 || is_stopping_; });
      if (is_stopping_) return;
      --offers_;
      ++working_;
      lock.unlock();
      const bool needs_another_slice = run_slice(state);
      lock.lock();
      if (needs_another_slice) ++offers_;
      --working_;
      has_news_ = true;
      has_ended_slice_.notify_one();
    }
  }

  // A piece can take long, as where truncation meets few tokens, and Ctrl-C must not wait for it.
  bool run_slice(CallState& state) {
    Slice slice(state.caches, Clock::now() + Slice::kDuration, state.pool.try_acquire());
    return work_.help(slice);
  }

  CallStates& states_;
  SharedWork& work_;
  std::size_t most_;
  std::vector<std::thread> threads_;

  std::mutex mutex_;
  std::condition_variable has_offer_;
  std::condition_variable has_ended_slice_;
  std::size_t offers_ = 0;
  std::size_t working_ = 0;
  bool has_news_ = false;
  bool is_stopping_ = false;
};

SpreadingContext::SpreadingContext(CallStates& states, std::size_t most_threads)
    : CallContext(states), states_(states), most_threads_(most_threads) {}

SpreadingContext::~SpreadingContext() = default;

std::size_t SpreadingContext::threads() const noexcept {
  if (most_threads_ == 1) return 1;
  const std::size_t cpus = helper_budget.cpus();
  return most_threads_ == 0 ? cpus : std::min(most_threads_, cpus);
}

std::size_t SpreadingContext::pieces_ahead() const noexcept {
  constexpr std::size_t kPiecesPerThread = 4;
  const std::size_t count = threads();
  return count > 1 ? kPiecesPerThread * count : 0;
}

void SpreadingContext::ask_for_help(SharedWork& work) {
  if (!helpers_) helpers_ = std::make_unique<Helpers>(states_, work, threads() - 1);
  helpers_->offer();
}

void SpreadingContext::await_helpers() {
  if (helpers_) helpers_->await();
  checkpoint();
}

void SpreadingContext::finish(Model& /*model*/, const Usage& /*usage*/) noexcept { stop_helpers(); }

void SpreadingContext::stop_helpers() noexcept { helpers_.reset(); }

}  // namespace tokserve::core

#include "chat/pausable_work.hpp"

#include <new>
#include <system_error>
#include <utility>

namespace tokserve::chat {
namespace {

class WorkAbandoned : public std::exception {};

}  // namespace

PausableWork::PausableWork(std::function<void()> work) {
  try {
    thread_ = std::thread([this, work = std::move(work)] { run_to_end(work); });
  } catch (const std::system_error&) {
    throw std::bad_alloc();
  }
}

PausableWork::~PausableWork() {
  is_abandoned_ = true;
  give_turn(/*to_work=*/true);
  thread_.join();
}

bool PausableWork::resume() {
  if (!has_ended_) {
    give_turn(/*to_work=*/true);
    await_turn(/*of_work=*/false);
  }
  if (error_) std::rethrow_exception(error_);
  return has_ended_;
}

void PausableWork::pause() {
  give_turn(/*to_work=*/false);
  await_turn(/*of_work=*/true);
  if (is_abandoned_) throw WorkAbandoned();
}

void PausableWork::run_to_end(const std::function<void()>& work) noexcept {
  await_turn(/*of_work=*/true);
  try {
    if (!is_abandoned_) work();
  } catch (...) {
    error_ = std::current_exception();
  }
  has_ended_ = true;
  give_turn(/*to_work=*/false);
}

void PausableWork::give_turn(bool to_work) {
  {
    const std::scoped_lock lock(mutex_);
    is_works_turn_ = to_work;
  }
  turn_changed_.notify_all();
}

void PausableWork::await_turn(bool of_work) {
  std::unique_lock lock(mutex_);
  turn_changed_.wait(lock, [&] { return is_works_turn_ == of_work; });
}

}  // namespace tokserve::chat

#include "bulk/block_queue.hpp"

#include <algorithm>
#include <utility>

#include "core/runtime/errors.hpp"

namespace tokserve::bulk {
namespace {

// A block is larger only for a huge record, or if the user says so.
constexpr std::size_t kUsualBlockBytes = 8 * kMiB;

}  // namespace

std::unique_ptr<BlockJob> BlockQueue::wait_for_room(const std::stop_token& stop) {
  std::unique_lock lock = lock_for_change();
  is_reading_ = false;
  has_shrunk_.wait(lock, stop, [this] { return has_room(); });
  if (stop.stop_requested()) throw core::Cancelled();
  book_time();
  is_reading_ = true;
  if (spare_.empty()) return nullptr;
  std::unique_ptr<BlockJob> job = std::move(spare_.back());
  spare_.pop_back();
  return job;
}

// Each worker has a block in hand and one to go on with, while more are read and written.
bool BlockQueue::has_room() const noexcept {
  const std::size_t most = 2 * workers_ + 4;
  return queued_.size() < workers_ || (queued_.size() < most && bytes_ < most * kUsualBlockBytes);
}

void BlockQueue::push(std::unique_ptr<BlockJob> job) {
  const std::size_t bytes = job->block().bytes();
  const std::unique_lock lock = lock_for_change();
  queued_.push_back({std::move(job), bytes});
  bytes_ += bytes;
  ++at_work_;
}

void BlockQueue::close(std::exception_ptr error) noexcept {
  const std::unique_lock lock = lock_for_change();
  is_reading_ = false;
  is_closed_ = true;
  error_ = std::move(error);
  has_news_.notify_one();
}

void BlockQueue::on_return(const BlockJob& job) noexcept {
  const std::unique_lock lock = lock_for_change();
  const auto found =
      std::ranges::find(queued_, &job, [](const Queued& queued) { return queued.job.get(); });
  found->has_returned = true;
  --at_work_;
  if (found == queued_.begin()) has_news_.notify_one();
}

BlockJob* BlockQueue::wait_for_oldest() {
  std::unique_lock lock(mutex_);
  has_news_.wait(lock,
                 [this] { return queued_.empty() ? is_closed_ : queued_.front().has_returned; });
  if (queued_.empty()) {
    if (error_) std::rethrow_exception(error_);
    return nullptr;
  }
  book_time();
  is_writing_ = true;
  return queued_.front().job.get();
}

void BlockQueue::keep_oldest() {
  const std::unique_lock lock = lock_for_change();
  is_writing_ = false;
  queued_.front().has_returned = false;
  ++at_work_;
}

void BlockQueue::pop_oldest() {
  const std::unique_lock lock = lock_for_change();
  is_writing_ = false;
  Queued& oldest = queued_.front();
  bytes_ -= oldest.bytes;
  // What a huge record has made its job allocate is not kept.
  if (oldest.bytes <= kUsualBlockBytes) spare_.push_back(std::move(oldest.job));
  queued_.pop_front();
  has_shrunk_.notify_one();
}

void BlockQueue::cancel_all() noexcept {
  const std::lock_guard lock(mutex_);
  for (const Queued& queued : queued_) queued.job->cancel();
}

IdleTimes BlockQueue::idle_times() const {
  const std::lock_guard lock(mutex_);
  return idle_;
}

std::unique_lock<std::mutex> BlockQueue::lock_for_change() {
  std::unique_lock lock(mutex_);
  book_time();
  return lock;
}

void BlockQueue::book_time() noexcept {
  const Clock::time_point now = Clock::now();
  const Clock::duration passed = now - std::exchange(booked_until_, now);
  if (at_work_ >= workers_) return;
  const Clock::duration idle =
      passed * static_cast<Clock::rep>(workers_ - at_work_) / static_cast<Clock::rep>(workers_);
  // A reader with little room left is only ever reading because a write has just ended.
  const bool is_backed_up = !is_reading_ || queued_.size() > at_work_ + workers_;
  if (is_writing_ && is_backed_up) {
    idle_.for_output += idle;
  } else if (is_reading_) {
    idle_.for_input += idle;
  }
}

}  // namespace tokserve::bulk

#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

namespace tokserve::core {

// The next few pieces of a job's work. The job adds them and uses them in order, and in between
// any thread may take one and work on it. Their places go round, so their memory is reused.
// A Piece has allocated_bytes().
template <typename Piece>
class PieceQueue {
 public:
  explicit PieceQueue(std::size_t places) : places_(places) {}

  // These are for the job. If there is room, add() calls plan(Piece&) and returns true.
  template <typename Plan>
  bool add(const Plan& plan) {
    if (end_ - begin_ == places_.size()) return false;
    Place& added = place(end_);
    plan(added.piece);
    const std::lock_guard lock(mutex_);
    set(added, State::kWaiting);
    ++end_;
    return true;
  }
  [[nodiscard]] bool is_empty() const noexcept { return begin_ == end_; }
  // Null unless the oldest piece is done.
  [[nodiscard]] Piece* front() {
    const std::lock_guard lock(mutex_);
    return !is_empty() && place(begin_).state == State::kDone ? &place(begin_).piece : nullptr;
  }
  void pop_front() {
    const std::lock_guard lock(mutex_);
    set(place(begin_++), State::kDone);
  }

  // Drops what is left, and frees the memory of every piece that no thread is working on.
  void release() {
    const std::lock_guard lock(mutex_);
    for (Place& freed : places_) {
      if (freed.state == State::kTaken) continue;
      freed.piece = Piece();
      set(freed, State::kDone);
    }
  }

  enum class Outcome : std::uint8_t { kNoneWaiting, kPaused, kDone };

  // Calls work(Piece&) on the oldest piece that waits for a thread. That must not throw, and
  // returns whether the piece is done; if not, it waits again.
  template <typename Work>
  Outcome work_on_one(const Work& work) noexcept {
    std::unique_lock lock(mutex_);
    for (std::size_t index = begin_; index < end_; ++index) {
      Place& taken = place(index);
      if (taken.state != State::kWaiting) continue;
      taken.state = State::kTaken;
      lock.unlock();
      const bool is_done = work(taken.piece);
      lock.lock();
      set(taken, is_done ? State::kDone : State::kWaiting);
      return is_done ? Outcome::kDone : Outcome::kPaused;
    }
    return Outcome::kNoneWaiting;
  }

  // A piece that is being worked on counts as it was before.
  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

 private:
  enum class State : std::uint8_t { kWaiting, kTaken, kDone };

  // Threads that write to neighbouring pieces must not share a cache line.
  struct alignas(64) Place {
    Piece piece;
    State state = State::kDone;
    std::size_t bytes = 0;
  };

  [[nodiscard]] Place& place(std::size_t index) noexcept { return places_[index % places_.size()]; }

  void set(Place& changed, State state) noexcept {
    changed.state = state;
    bytes_ -= changed.bytes;
    changed.bytes = changed.piece.allocated_bytes();
    bytes_ += changed.bytes;
  }

  mutable std::mutex mutex_;
  std::vector<Place> places_;
  // Only the job changes these two, so it may read them without the mutex.
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace tokserve::core

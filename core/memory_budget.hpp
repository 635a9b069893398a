#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <set>

#include "config/settings.hpp"

namespace tokserve {

// Bounds the memory that requests hold. Any thread may call it.
//
// A tenth of the limit is kept for small requests, which large ones cannot crowd out. The oldest
// request may take up to the whole limit whatever the others hold, so one always finishes, and
// the total stays under twice the limit.
class MemoryBudget {
 public:
  static constexpr std::size_t kSmallRequestBytes = 256 * kKiB;

  explicit MemoryBudget(std::size_t limit) noexcept : limit_(limit) {}

  [[nodiscard]] std::size_t limit() const noexcept { return limit_; }
  [[nodiscard]] std::size_t used() const noexcept { return used_by_small_ + used_by_large_; }
  // Whether a new request of this size would fit now. It reserves nothing and takes no lock.
  [[nodiscard]] bool has_room_for(std::size_t bytes) const noexcept {
    return fits(bytes, bytes <= kSmallRequestBytes);
  }

 private:
  friend class Reservation;

  [[nodiscard]] bool fits(std::size_t more_bytes, bool is_small) const noexcept;

  const std::size_t limit_;
  std::mutex mutex_;
  // These two are changed under the mutex, and read without it.
  std::atomic<std::size_t> used_by_small_ = 0;
  std::atomic<std::size_t> used_by_large_ = 0;
  std::uint64_t last_ticket_ = 0;
  std::set<std::uint64_t> tickets_;  // Of the reservations that hold anything, oldest first.
};

// One request's part of the budget, which must outlive it. One thread may use it at a time.
class Reservation {
 public:
  explicit Reservation(MemoryBudget& budget) noexcept : budget_(budget) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { release(); }

  // Says how much the request will need, so that a large one counts as such from its first byte.
  void expect(std::size_t bytes) noexcept { expected_ = bytes; }

  // Holds at least `bytes` from now on, or throws Overloaded or TooLarge and changes nothing.
  void grow_to(std::size_t bytes);
  // Holds exactly `bytes`, with or without room: for memory that is too late to refuse.
  void force(std::size_t bytes);
  void release() noexcept;

  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

 private:
  [[nodiscard]] bool would_be_small(std::size_t bytes) const noexcept;
  void set_under_lock(std::size_t bytes);

  MemoryBudget& budget_;
  std::size_t bytes_ = 0;
  std::size_t expected_ = 0;
  std::atomic<std::size_t>* account_ = nullptr;  // The budget's total that includes bytes_.
  std::uint64_t ticket_ = 0;                     // 0 while it holds nothing.
};

}  // namespace tokserve

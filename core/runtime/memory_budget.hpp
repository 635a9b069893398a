#pragma once

#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <set>
#include <vector>

#include "base/clock.hpp"
#include "config/settings.hpp"

namespace tokserve::core {

// Bounds the memory that requests hold. Any thread may call it.
//
// A tenth of the limit is kept for small requests, which large ones cannot crowd out. The oldest
// request may take the total up to the ceiling, which is one and a half times the limit. A retry
// is as old as its first refusal, so it becomes the oldest in the end. If even the ceiling is too
// low for it then, the others are held to half the limit until it has come back.
class MemoryBudget {
 public:
  // A request is small if it is expected to need no more than the first, and holds no more than the
  // second, which leaves room for its answer.
  static constexpr std::size_t kSmallRequestBytes = 256 * kKiB;
  static constexpr std::size_t kSmallWithAnswerBytes = 768 * kKiB;

  explicit MemoryBudget(std::size_t limit) : limit_(limit) {}

  [[nodiscard]] std::size_t limit() const noexcept { return limit_; }
  // What is held already stays.
  void set_limit(std::size_t limit) noexcept { limit_ = limit; }
  [[nodiscard]] std::size_t used() const noexcept { return used_by_small_ + used_by_large_; }
  [[nodiscard]] bool is_below_ceiling() const noexcept { return fits_in(ceiling(), 0, true); }

 private:
  friend class Reservation;

  // The lower one is the older request.
  struct Ticket {
    std::uint64_t first_try = 0;
    std::uint64_t number = 0;  // 0 if it has not been drawn.

    std::strong_ordering operator<=>(const Ticket&) const = default;
  };
  struct Refusal {
    std::uint64_t key = 0;
    std::uint64_t first_try = 0;
  };

  [[nodiscard]] std::size_t ceiling() const noexcept;
  [[nodiscard]] bool fits_in(std::size_t total, std::size_t more_bytes,
                             bool is_small) const noexcept;
  // For a request that is not the oldest. It takes no lock.
  [[nodiscard]] bool fits(std::size_t more_bytes, bool is_small) const noexcept;
  [[nodiscard]] Refusal& refusal_of(std::uint64_t key) noexcept;

  std::atomic<std::size_t> limit_;
  std::mutex mutex_;
  // These three are changed under the mutex, and read without it.
  std::atomic<std::size_t> used_by_small_ = 0;
  std::atomic<std::size_t> used_by_large_ = 0;
  std::atomic<Clock::time_point> halved_until_ = Clock::time_point::min();
  std::uint64_t halved_for_ = 0;  // A key.
  std::uint64_t last_ticket_ = 0;
  std::set<Ticket> tickets_;  // Of the reservations that hold anything and have not stepped aside.
  // By the hash of the key. One that is written over only loses its age.
  std::vector<Refusal> refusals_ = std::vector<Refusal>(4096);
};

// One request's part of the budget, which must outlive it. One thread may use it at a time.
class Reservation {
 public:
  explicit Reservation(MemoryBudget& budget) noexcept : budget_(budget) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { release(); }

  // `key` is not 0, and a retry of the request has the same. Other requests may have it too.
  void identify(std::uint64_t key) noexcept { key_ = key; }
  // Says how much the request will need, so that a large one counts as such from its first byte.
  void expect(std::size_t bytes) noexcept { expected_ = bytes; }

  // Whether it could hold `bytes` now. It reserves nothing, and takes no lock unless room is short.
  // Like the exception of grow_to(), a no counts as a refusal.
  [[nodiscard]] bool ask_for(std::size_t bytes);
  // Holds at least `bytes` from now on, or throws Overloaded or TooLarge and holds what it did.
  void grow_to(std::size_t bytes);
  // Holds exactly `bytes`, with or without room: for memory that is too late to refuse.
  void force(std::size_t bytes);
  // Lets a younger request be the oldest until this one grows again, since it waits for its client.
  void step_aside() noexcept;
  // Ends the request.
  void release() noexcept;

  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

 private:
  [[nodiscard]] bool would_be_small(std::size_t bytes) const noexcept;
  [[nodiscard]] std::size_t more_for(std::size_t bytes) const noexcept;
  // These need the budget's mutex.
  void draw_ticket() noexcept;
  [[nodiscard]] bool decide(std::size_t bytes) noexcept;
  void hold(std::size_t bytes) noexcept;

  MemoryBudget& budget_;
  std::size_t bytes_ = 0;
  std::size_t expected_ = 0;
  std::atomic<std::size_t>* account_ = nullptr;  // The budget's total that includes bytes_, if any.
  MemoryBudget::Ticket ticket_;
  std::uint64_t key_ = 0;
  bool was_refused_ = false;
};

}  // namespace tokserve::core

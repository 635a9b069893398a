#include "core/runtime/memory_budget.hpp"

#include <algorithm>
#include <chrono>

#include "core/runtime/errors.hpp"

namespace tokserve::core {
namespace {

// Clients are told to retry after a second, and many wait longer with each refusal.
constexpr Clock::duration kWaitForRetry = std::chrono::seconds{10};

}  // namespace

std::size_t MemoryBudget::ceiling() const noexcept {
  const std::size_t whole = limit();
  return whole + std::min(whole / 2, SIZE_MAX - whole);
}

bool MemoryBudget::fits_in(std::size_t total, std::size_t more_bytes,
                           bool is_small) const noexcept {
  const std::size_t kept_for_small = limit() / 10;
  const std::size_t small = used_by_small_ + (is_small ? more_bytes : 0);
  const std::size_t large = used_by_large_ + (is_small ? 0 : more_bytes);
  if (is_small && small <= kept_for_small) return true;
  return std::max(small, kept_for_small) + large <= total;
}

bool MemoryBudget::fits(std::size_t more_bytes, bool is_small) const noexcept {
  const bool is_halved = !is_small && Clock::now() < halved_until_.load();
  return fits_in(is_halved ? limit() / 2 : limit(), more_bytes, is_small);
}

MemoryBudget::Refusal& MemoryBudget::refusal_of(std::uint64_t key) noexcept {
  constexpr std::uint64_t kGoldenRatio = 0x9E37'79B9'7F4A'7C15;
  return refusals_[(key * kGoldenRatio >> 32U) % refusals_.size()];
}

bool Reservation::ask_for(std::size_t bytes) {
  if (budget_.fits(more_for(bytes), would_be_small(bytes))) return true;
  const std::lock_guard lock(budget_.mutex_);
  return decide(bytes);
}

void Reservation::grow_to(std::size_t bytes) {
  if (bytes <= bytes_) return;
  if (bytes > budget_.limit()) throw TooLarge(budget_.limit());
  const std::lock_guard lock(budget_.mutex_);
  if (!decide(bytes)) throw Overloaded(Overloaded::Reason::kMemory);
  budget_.tickets_.insert(ticket_);
  hold(bytes);
}

void Reservation::force(std::size_t bytes) {
  const std::lock_guard lock(budget_.mutex_);
  if (account_ == nullptr) {
    draw_ticket();
    budget_.tickets_.insert(ticket_);
  }
  hold(bytes);
}

void Reservation::step_aside() noexcept {
  if (account_ == nullptr) return;
  const std::lock_guard lock(budget_.mutex_);
  budget_.tickets_.erase(ticket_);
}

void Reservation::release() noexcept {
  if (ticket_.number != 0) {
    const std::lock_guard lock(budget_.mutex_);
    budget_.tickets_.erase(ticket_);
    if (account_ != nullptr) *account_ -= bytes_;
    if (!was_refused_ && key_ != 0) {
      if (auto& refusal = budget_.refusal_of(key_); refusal.key == key_) refusal = {};
      if (budget_.halved_for_ == key_) budget_.halved_until_ = Clock::time_point::min();
    }
  }
  bytes_ = expected_ = key_ = 0;
  account_ = nullptr;
  ticket_ = {};
  was_refused_ = false;
}

bool Reservation::would_be_small(std::size_t bytes) const noexcept {
  return expected_ <= MemoryBudget::kSmallRequestBytes &&
         bytes <= MemoryBudget::kSmallWithAnswerBytes;
}

// A request that stops being small takes all that it holds to the other account.
std::size_t Reservation::more_for(std::size_t bytes) const noexcept {
  const bool moves = account_ == &budget_.used_by_small_ && !would_be_small(bytes);
  return moves ? bytes : bytes - std::min(bytes, bytes_);
}

void Reservation::draw_ticket() noexcept {
  if (ticket_.number != 0) return;
  const MemoryBudget::Refusal& refusal = budget_.refusal_of(key_);
  ticket_.number = ++budget_.last_ticket_;
  ticket_.first_try = key_ != 0 && refusal.key == key_ ? refusal.first_try : ticket_.number;
}

bool Reservation::decide(std::size_t bytes) noexcept {
  draw_ticket();
  const bool is_small = would_be_small(bytes);
  if (budget_.fits(more_for(bytes), is_small)) return true;
  const bool is_oldest = budget_.tickets_.empty() || ticket_ <= *budget_.tickets_.begin();
  if (is_oldest && budget_.fits_in(budget_.ceiling(), more_for(bytes), is_small)) return true;

  was_refused_ = true;
  if (key_ == 0) return false;
  // Not the ticket's own age, which a stream of like requests could then pass on for ever.
  if (auto& refusal = budget_.refusal_of(key_); refusal.key != key_) {
    refusal = {key_, ++budget_.last_ticket_};
  }
  if (is_oldest && bytes > budget_.limit() / 2) {
    budget_.halved_until_ = Clock::now() + kWaitForRetry;
    budget_.halved_for_ = key_;
  }
  return false;
}

void Reservation::hold(std::size_t bytes) noexcept {
  if (account_ != nullptr) *account_ -= bytes_;
  account_ = would_be_small(bytes) ? &budget_.used_by_small_ : &budget_.used_by_large_;
  *account_ += bytes;
  bytes_ = bytes;
}

}  // namespace tokserve::core

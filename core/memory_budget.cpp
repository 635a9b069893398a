#include "core/memory_budget.hpp"

#include <algorithm>

#include "core/errors.hpp"

namespace tokserve {

bool MemoryBudget::fits(std::size_t more_bytes, bool is_small) const noexcept {
  const std::size_t kept_for_small = limit_ / 10;
  const std::size_t small = used_by_small_ + (is_small ? more_bytes : 0);
  const std::size_t large = used_by_large_ + (is_small ? 0 : more_bytes);
  if (is_small && small <= kept_for_small) return true;
  return std::max(small, kept_for_small) + large <= limit_;
}

void Reservation::grow_to(std::size_t bytes) {
  if (bytes <= bytes_) return;
  if (bytes > budget_.limit_) throw TooLarge(budget_.limit_);
  const std::lock_guard lock(budget_.mutex_);
  const bool is_oldest = budget_.tickets_.empty() || *budget_.tickets_.begin() == ticket_;
  if (!is_oldest && !budget_.fits(bytes - bytes_, would_be_small(bytes))) {
    throw Overloaded(Overloaded::Reason::kMemory);
  }
  set_under_lock(bytes);
}

void Reservation::force(std::size_t bytes) {
  const std::lock_guard lock(budget_.mutex_);
  set_under_lock(bytes);
}

void Reservation::release() noexcept {
  expected_ = 0;
  if (ticket_ == 0) return;
  const std::lock_guard lock(budget_.mutex_);
  budget_.tickets_.erase(ticket_);
  *account_ -= bytes_;
  ticket_ = 0;
  bytes_ = 0;
}

bool Reservation::would_be_small(std::size_t bytes) const noexcept {
  return std::max(bytes, expected_) <= MemoryBudget::kSmallRequestBytes;
}

void Reservation::set_under_lock(std::size_t bytes) {
  if (ticket_ == 0) {
    ticket_ = *budget_.tickets_.insert(++budget_.last_ticket_).first;
  } else {
    *account_ -= bytes_;
  }
  account_ = would_be_small(bytes) ? &budget_.used_by_small_ : &budget_.used_by_large_;
  *account_ += bytes;
  bytes_ = bytes;
}

}  // namespace tokserve

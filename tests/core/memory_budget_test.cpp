#include "core/memory_budget.hpp"

#include <catch2/catch.hpp>
#include <deque>

#include "core/errors.hpp"

namespace tokserve {
namespace {

constexpr std::size_t kLimit = 100 * kMiB;

TEST_CASE("large requests share nine tenths of the budget", "[budget]") {
  MemoryBudget budget(kLimit);
  Reservation first(budget);
  Reservation second(budget);
  first.grow_to(50 * kMiB);
  CHECK(budget.has_room_for(40 * kMiB));
  CHECK_FALSE(budget.has_room_for(40 * kMiB + 1));
  second.grow_to(40 * kMiB);

  CHECK_THROWS_AS(second.grow_to(40 * kMiB + 1), Overloaded);
  CHECK(budget.used() == 90 * kMiB);
  first.release();
  CHECK(budget.used() == 40 * kMiB);
}

TEST_CASE("the oldest request may always grow, up to the limit", "[budget]") {
  MemoryBudget budget(kLimit);
  Reservation oldest(budget);
  Reservation next(budget);
  oldest.grow_to(kMiB);
  next.grow_to(89 * kMiB);
  CHECK_NOTHROW(oldest.grow_to(kLimit));
  CHECK_THROWS_AS(oldest.grow_to(kLimit + 1), TooLarge);

  CHECK_THROWS_AS(next.grow_to(kLimit), Overloaded);
  oldest.release();
  oldest.grow_to(1);  // Now for a new request, which is the youngest.
  CHECK_NOTHROW(next.grow_to(kLimit));
}

TEST_CASE("a tenth is kept for small requests, even when the budget is overdrawn", "[budget]") {
  MemoryBudget budget(kLimit);
  Reservation large(budget);
  large.force(2 * kLimit);

  Reservation start_of_large(budget);
  start_of_large.expect(50 * kMiB);
  CHECK_THROWS_AS(start_of_large.grow_to(1), Overloaded);

  std::deque<Reservation> small;
  for (int i = 0; i < 80; ++i) small.emplace_back(budget).grow_to(128 * kKiB);
  CHECK_THROWS_AS(small.emplace_back(budget).grow_to(1), Overloaded);
  small.clear();
  CHECK(budget.used() == 2 * kLimit);
}

}  // namespace
}  // namespace tokserve

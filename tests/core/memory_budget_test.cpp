#include "core/runtime/memory_budget.hpp"

#include <catch2/catch.hpp>
#include <cstddef>
#include <cstdint>
#include <deque>

#include "core/runtime/errors.hpp"

namespace tokserve::core {
namespace {

constexpr std::size_t kLimit = 100 * kMiB;

TEST_CASE("large requests share nine tenths of the budget", "[budget]") {
  MemoryBudget budget(kLimit);
  Reservation first(budget);
  Reservation second(budget);
  first.grow_to(50 * kMiB);
  CHECK(second.ask_for(40 * kMiB));
  CHECK_FALSE(second.ask_for(40 * kMiB + 1));
  second.grow_to(40 * kMiB);

  CHECK_THROWS_AS(second.grow_to(40 * kMiB + 1), Overloaded);
  CHECK(budget.used() == 90 * kMiB);
  first.release();
  CHECK(budget.used() == 40 * kMiB);
}

TEST_CASE("the oldest request may take the total up to the ceiling", "[budget]") {
  MemoryBudget budget(kLimit);
  Reservation oldest(budget);
  Reservation next(budget);
  oldest.grow_to(kMiB);
  next.grow_to(89 * kMiB);
  CHECK_NOTHROW(oldest.grow_to(51 * kMiB));
  CHECK_THROWS_AS(oldest.grow_to(51 * kMiB + 1), Overloaded);
  CHECK_THROWS_AS(oldest.grow_to(kLimit + 1), TooLarge);

  CHECK_THROWS_AS(next.grow_to(kLimit), Overloaded);
  oldest.release();
  oldest.grow_to(1);  // Now for a new request, which is the youngest.
  CHECK_NOTHROW(next.grow_to(kLimit));
}

// One try of a request, which ends at once.
bool gets_through(MemoryBudget& budget, std::uint64_t key, std::size_t bytes) {
  Reservation reservation(budget);
  reservation.identify(key);
  if (!reservation.ask_for(bytes)) return false;
  reservation.grow_to(bytes);
  CHECK(budget.used() <= kLimit + kLimit / 2);
  return true;
}

TEST_CASE("a retry is as old as its first refusal, until it gets through", "[budget]") {
  MemoryBudget budget(kLimit);
  Reservation others(budget);
  others.grow_to(80 * kMiB);
  CHECK_FALSE(gets_through(budget, 1, 40 * kMiB));
  CHECK_FALSE(gets_through(budget, 1, 40 * kMiB));

  others.release();
  others.grow_to(80 * kMiB);
  CHECK_FALSE(gets_through(budget, 2, 40 * kMiB));
  CHECK(gets_through(budget, 1, 40 * kMiB));
  CHECK_FALSE(gets_through(budget, 1, 40 * kMiB));
}

TEST_CASE("a retry gets through a stream that keeps the budget full", "[budget]") {
  const std::size_t bytes = GENERATE(20 * kMiB, 70 * kMiB, kLimit);
  MemoryBudget budget(kLimit);
  std::deque<Reservation> stream;
  const auto renew_stream = [&] {
    stream.clear();
    for (;;) {
      stream.emplace_back(budget).identify(2);
      if (!stream.back().ask_for(8 * kMiB)) break;
      stream.back().grow_to(8 * kMiB);
    }
    stream.pop_back();
  };
  std::size_t refusals = 0;
  for (renew_stream(); !gets_through(budget, 1, bytes); renew_stream()) REQUIRE(++refusals <= 2);
  CHECK(refusals > 0);

  renew_stream();
  CHECK(budget.used() == 88 * kMiB);
}

TEST_CASE("a request that waits for its client lets another be the oldest", "[budget]") {
  MemoryBudget budget(kLimit);
  Reservation stalled(budget);
  stalled.grow_to(90 * kMiB);
  CHECK_FALSE(gets_through(budget, 1, kMiB));
  stalled.step_aside();
  stalled.force(90 * kMiB);
  CHECK(gets_through(budget, 1, kMiB));
  stalled.grow_to(91 * kMiB);
  CHECK_FALSE(gets_through(budget, 1, kMiB));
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
}  // namespace tokserve::core

#include "core/runtime/instance_pool.hpp"

#include <catch2/catch.hpp>
#include <stdexcept>
#include <utility>
#include <vector>

namespace tokserve::core {
namespace {

struct Keeper final : InstancePool::Waiter {
  void on_lease(Lease given) noexcept override { lease = std::move(given); }
  Lease lease;
};

TEST_CASE("instances are lent in the order in which they came back", "[pool]") {
  InstancePool pool(3);
  Lease first = pool.try_acquire();
  Lease second = pool.try_acquire();
  Lease third = pool.try_acquire();
  const std::vector<Instance*> order = {second.get(), third.get(), first.get()};
  second.reset();
  third.reset();
  first.reset();

  for (std::size_t turn = 0; turn < 7; ++turn) CHECK(pool.try_acquire().get() == order[turn % 3]);
}

TEST_CASE("an exhausted pool lends again once a lease ends", "[pool]") {
  InstancePool pool(1);
  Lease lease = pool.try_acquire();
  REQUIRE(lease);
  CHECK_FALSE(pool.try_acquire());
  lease.reset();
  CHECK(pool.try_acquire());
}

TEST_CASE("waiters are served first come, first served, and nobody overtakes them", "[pool]") {
  InstancePool pool(1);
  std::vector<Keeper> waiters(4);
  for (Keeper& waiter : waiters) pool.acquire(waiter);

  for (std::size_t turn = 0; turn < waiters.size(); ++turn) {
    for (std::size_t i = 0; i < waiters.size(); ++i) CHECK(bool(waiters[i].lease) == (i == turn));
    CHECK(pool.usage().waiters == waiters.size() - turn - 1);
    CHECK_FALSE(pool.try_acquire());
    waiters[turn].lease.reset();
  }
  CHECK(pool.usage().leased == 0);
}

TEST_CASE("a lease goes back when an exception passes", "[pool]") {
  InstancePool pool(1);
  const auto fail_with_lease = [&] {
    const Lease lease = pool.try_acquire();
    if (lease) throw std::runtime_error("failed");
  };
  CHECK_THROWS(fail_with_lease());
  CHECK(pool.usage().leased == 0);
}

TEST_CASE("a lease goes back once, however it is moved", "[pool]") {
  InstancePool pool(2);
  Lease kept = pool.try_acquire();
  {
    Lease moved = pool.try_acquire();
    kept = std::move(moved);
  }
  CHECK(pool.usage().leased == 1);
  kept.reset();
  kept.reset();
  CHECK(pool.usage().leased == 0);
}

}  // namespace
}  // namespace tokserve::core

#include "core/runtime/fiber.hpp"

#include <catch2/catch.hpp>
#include <future>
#include <memory>
#include <stdexcept>
#include <vector>

namespace tokserve::core {
namespace {

TEST_CASE("a fiber goes on where it stopped, on any thread, and can start anew", "[fiber]") {
  std::vector<int> seen;
  Fiber fiber([&] {
    for (int step = 0; step < 3; ++step) {
      seen.push_back(step);
      fiber.suspend();
    }
  });
  for (int round = 0; round < 2; ++round) {
    seen.clear();
    CHECK_FALSE(fiber.resume());
    CHECK(seen == std::vector{0});
    while (!std::async(std::launch::async, [&] { return fiber.resume(); }).get()) {
      CHECK(fiber.is_suspended());
    }
    CHECK(seen == std::vector{0, 1, 2});
  }
}

TEST_CASE("a fiber's exception reaches whoever resumed it", "[fiber]") {
  Fiber fiber([&] {
    fiber.suspend();
    throw std::runtime_error("deep");
  });
  CHECK_FALSE(fiber.resume());
  CHECK_THROWS_WITH(fiber.resume(), "deep");
  CHECK_FALSE(fiber.is_suspended());
}

TEST_CASE("unwinding frees what a fiber holds, and passes handlers of errors", "[fiber]") {
  const auto shared = std::make_shared<int>();
  bool has_gone_on = false;
  Fiber fiber([&] {
    const std::vector held(1, shared);
    try {
      fiber.suspend();
    } catch (const std::exception&) {
      has_gone_on = true;
    }
    has_gone_on = true;
  });
  CHECK_FALSE(fiber.resume());
  CHECK(shared.use_count() == 2);
  fiber.unwind();
  CHECK(shared.use_count() == 1);
  CHECK_FALSE(has_gone_on);
}

}  // namespace
}  // namespace tokserve::core

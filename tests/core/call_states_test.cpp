#include "core/calls/call_states.hpp"

#include <catch2/catch.hpp>
#include <cstddef>
#include <set>
#include <thread>
#include <vector>

namespace tokserve::test {
namespace {

// An address would not do as a mark, since a new state may get that of a freed one.
bool was_used(core::CallState& state) {
  const bool is_marked = state.tasks->request.input.pre_split;
  state.tasks->request.input.pre_split = true;
  return is_marked;
}

// No answer shows it if this breaks, but every call would then start with an empty word cache.
TEST_CASE("a call reuses the state of an earlier one, on any thread", "[calls]") {
  core::CallStates states(0);
  CHECK_FALSE(was_used(*states.borrow()));
  CHECK(was_used(*states.borrow()));
  bool is_reused = false;
  std::jthread([&] { is_reused = was_used(*states.borrow()); }).join();
  CHECK(is_reused);
}

TEST_CASE("calls at the same time never share a state, however many they are", "[calls]") {
  constexpr std::size_t kCalls = 1000;
  core::CallStates states(0);
  for (int round = 0; round < 2; ++round) {
    std::vector<core::CallStates::Borrowed> borrowed(kCalls);
    std::set<const core::CallState*> distinct;
    for (core::CallStates::Borrowed& state : borrowed) {
      state = states.borrow();
      distinct.insert(state.get());
    }
    CHECK(distinct.size() == kCalls);
  }
}

}  // namespace
}  // namespace tokserve::test

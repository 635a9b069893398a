#pragma once

#include <chrono>
#include <thread>

namespace tokserve::test {

// It only keeps a failing test from hanging; no test depends on how long anything takes.
inline constexpr std::chrono::seconds kPatience{60};

// Waits for another thread to make the condition true.
template <typename Condition>
[[nodiscard]] bool eventually(Condition is_met) {
  const auto give_up = std::chrono::steady_clock::now() + kPatience;
  while (!is_met()) {
    if (std::chrono::steady_clock::now() > give_up) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
  return true;
}

}  // namespace tokserve::test

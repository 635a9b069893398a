#pragma once

#include <cstddef>

namespace tokserve::core {

// Guesses, from the lengths that were tried, how much text fits in a number of tokens. A guess only
// affects speed: most searches take two or three, and none takes more than O(log n).
class FitSearch {
 public:
  struct Trial {
    std::size_t bytes = 0;
    std::size_t tokens = 0;
  };

  // Forgets how dense the text was.
  void reset() noexcept { *this = {}; }
  // `fitting` is known to fit in `room` tokens, and `too_long` bytes are known not to.
  void start(std::size_t room, Trial fitting, std::size_t too_long) noexcept;
  // Its length lies between the two below.
  void record(Trial trial) noexcept;

  [[nodiscard]] std::size_t fitting() const noexcept { return fitting_.bytes; }
  [[nodiscard]] std::size_t too_long() const noexcept { return too_long_; }
  // From fitting() to too_long().
  [[nodiscard]] std::size_t guess() const noexcept;

 private:
  std::size_t room_ = 0;
  Trial earlier_;  // What the search before found.
  Trial fitting_;
  Trial last_;
  std::size_t too_long_ = 0;
  std::size_t trials_ = 0;
};

}  // namespace tokserve::core

#pragma once

#include <chrono>
#include <cstddef>
#include <iosfwd>

namespace tokserve::sources {

// One line on a terminal that says how far the downloads have come. Short ones show nothing.
class ProgressLine {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;

  explicit ProgressLine(std::ostream* terminal) : terminal_(terminal) {}  // It may be null.

  void show(std::size_t received_bytes, std::size_t expected_bytes, TimePoint now);
  // Wipes the line. The next show() begins another download.
  void clear();

 private:
  std::ostream* terminal_;
  TimePoint next_draw_ = {};
  std::size_t width_ = 0;
};

// Standard error if it is a terminal, else null.
[[nodiscard]] std::ostream* terminal_for_progress();

}  // namespace tokserve::sources

#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace tokserve::loadtest {

struct Line {
  std::size_t number;  // From 1.
  std::string text;
};

// The lines of a file that are not blank, without a byte order mark or line ends.
// Throws std::runtime_error if the file cannot be read or has no such line.
[[nodiscard]] std::vector<Line> read_lines(const std::string& path);

}  // namespace tokserve::loadtest

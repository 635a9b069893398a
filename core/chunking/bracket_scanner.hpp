#pragma once

#include <cstddef>
#include <string_view>

namespace tokserve::core {

// Follows the brackets, strings and comments of code in any language, a line at a time. It can
// only guess, so it errs towards closing: indentation still tells a block that it has lost.
class BracketScanner {
 public:
  // Takes a line without its end.
  void read_line(std::string_view line) noexcept;

  // These tell what is open after that line.
  [[nodiscard]] std::size_t depth() const noexcept { return depth_; }
  [[nodiscard]] bool is_in_string_or_comment() const noexcept { return !closer_.empty(); }

 private:
  // Each returns where to go on.
  [[nodiscard]] std::size_t read_code(std::string_view line, std::size_t at) noexcept;
  [[nodiscard]] std::size_t read_slash(std::string_view line, std::size_t at) noexcept;
  [[nodiscard]] std::size_t read_quote(std::string_view line, std::size_t at) noexcept;
  void count_bracket(char byte) noexcept;

  std::size_t depth_ = 0;
  std::string_view closer_;  // Of a string or comment that may go on over lines.
};

}  // namespace tokserve::core

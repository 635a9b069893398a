#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.hpp"

// These find where JSON values begin and end, without working out what they mean. So a number may
// have any size, or be NaN or Infinity as Python writes them, and values may nest to any depth.
namespace tokserve::bulk {

inline constexpr std::string_view kJsonSpace = " \t\r\n";

// Finds the end of one element of an array, whose text may come in pieces. It checks nothing, so
// that a malformed element still has an end.
class ElementScanner {
 public:
  // Where the comma or bracket after the element is in this piece, or npos.
  [[nodiscard]] std::size_t find_end(std::string_view piece) noexcept;

 private:
  std::size_t depth_ = 0;
  bool is_in_string_ = false;
  bool is_escaped_ = false;  // The last piece ended in a backslash that is not itself escaped.
};

// Walks the members of an object. It checks all but what is inside strings, and throws InputError.
class MemberScanner {
 public:
  // `text` is the object and any space around it, and must outlive the scanner.
  explicit MemberScanner(std::string_view text);

  // The next key, with its quotes, or nothing after the last. Then its value must be passed.
  [[nodiscard]] std::optional<std::string_view> next_key();
  [[nodiscard]] std::string_view pass_value();
  // For a caller that reads the value itself.
  [[nodiscard]] std::size_t position() const noexcept { return at_; }
  void pass(std::size_t bytes) noexcept { at_ += bytes; }

 private:
  [[nodiscard]] char peek() const noexcept { return at_ < text_.size() ? text_[at_] : '\0'; }
  [[nodiscard]] bool accept(char letter) noexcept;
  void pass_space() noexcept;
  std::string_view pass_key();
  void pass_string();
  void pass_scalar();
  void pass_number();
  void pass_digits();
  [[noreturn]] void refuse(std::string_view expected) const;

  std::string_view text_;
  std::size_t at_ = 0;
  bool has_members_ = false;
};

// Appends what pass_value() gave, without the space between its tokens. Throws InputError if one of
// its strings is malformed; a lone surrogate is not.
void append_without_space(Buffer<char>& out, std::string_view value);

}  // namespace tokserve::bulk

#pragma once

#include <cstddef>
#include <string_view>

#include "base/utf8.hpp"

namespace tokserve::core {

inline constexpr char32_t kNextLine = 0x85;
inline constexpr char32_t kLineSeparator = 0x2028;
inline constexpr char32_t kParagraphSeparator = 0x2029;

// Whether a line ends at `position`, which is above 0. CRLF is one line end.
[[nodiscard]] inline bool line_ends_at(std::string_view text, std::size_t position) noexcept {
  const char32_t last = utf8::before(text, position).code;
  if (last == '\r') return position == text.size() || text[position] != '\n';
  return last == '\n' || last == kNextLine || last == kLineSeparator || last == kParagraphSeparator;
}

}  // namespace tokserve::core

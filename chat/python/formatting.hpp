#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "chat/values/runtime.hpp"

namespace tokserve::chat {

// How to write one value, in the terms of Python's format().
struct FormatSpec {
  std::string_view fill = " ";
  char align = '\0';  // One of "<>^=", or the type's own.
  char sign = '-';    // What a positive number starts with: '+', ' ' or, for '-', nothing.
  char grouping = '\0';
  std::size_t width = 0;
  std::optional<std::size_t> precision;
  char type = '\0';
};

void write_formatted(Runtime& runtime, Value value, const FormatSpec& spec);
// Takes the digits off the start of a format.
[[nodiscard]] std::size_t take_format_number(std::string_view& format);

// `format % arguments`.
[[nodiscard]] Value format_percent(Runtime& runtime, Value format, Value arguments);

}  // namespace tokserve::chat

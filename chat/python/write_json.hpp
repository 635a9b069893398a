#pragma once

#include <optional>
#include <string_view>

#include "chat/values/runtime.hpp"

namespace tokserve::chat {

// The options of Python's json.dumps().
struct JsonStyle {
  bool ensure_ascii = false;
  bool sort_keys = false;
  std::optional<std::string_view> indent;
  std::string_view item_separator = ", ";
  std::string_view key_separator = ": ";
  // Numbers as Rust's serde_json reads and writes them: floats past 64 bits, and 1e-7 for 1e-07.
  bool has_serde_numbers = false;
};

inline constexpr JsonStyle kSerdeJson{.indent = {}, .has_serde_numbers = true};
inline constexpr JsonStyle kCompactSerdeJson{
    .indent = {}, .item_separator = ",", .key_separator = ":", .has_serde_numbers = true};

void write_json(Runtime& runtime, Value value, const JsonStyle& style);

}  // namespace tokserve::chat

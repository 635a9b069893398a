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
};

void write_json(Runtime& runtime, Value value, const JsonStyle& style);

}  // namespace tokserve::chat

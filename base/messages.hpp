#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/utf8.hpp"

namespace tokserve {

// A string from a model's file, made fit for a one-line message: quoted, short, no controls.
inline std::string in_quotes(std::string_view text) {
  constexpr std::size_t kMostBytes = 80;
  std::string shown = utf8::repair(text.substr(0, kMostBytes));
  for (char& c : shown) {
    if (utf8::byte(c) < ' ' || c == '\x7F') c = '?';
  }
  return '"' + shown + (text.size() > kMostBytes ? "…\"" : "\"");
}

}  // namespace tokserve

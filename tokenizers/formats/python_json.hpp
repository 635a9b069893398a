#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tokserve::tokenizers {

// Python writes NaN and Infinity, which JSON does not allow. This puts numbers of the same length
// in their place, so that a message's byte position holds. Strings are left as they are.
[[nodiscard]] inline std::string as_strict_json(std::string text) {
  bool is_in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    if (rest.starts_with('"')) {
      is_in_string = !is_in_string;
    } else if (is_in_string) {
      at += rest.starts_with('\\') ? 1 : 0;
    } else if (rest.starts_with("NaN")) {
      text.replace(at, 3, "0.0");
    } else if (rest.starts_with("Infinity")) {
      text.replace(at, 8, "1.000e99");
    }
  }
  return text;
}

}  // namespace tokserve::tokenizers

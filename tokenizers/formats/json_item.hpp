#pragma once

#include <cstdint>
#include <string>

namespace tokserve::tokenizers {

// A value in a parsed file. The values of a file lie in one array, each followed by those in it.
struct JsonItem {
  enum class Kind : std::uint8_t { kNull, kBoolean, kWhole, kNumber, kString, kList, kObject };

  Kind kind = Kind::kNull;
  std::uint32_t extent = 1;       // Itself and all that is in it.
  std::uint32_t past_parent = 0;  // How far behind its parent it lies. 0 for the root.
  std::uint64_t whole = 0;        // Also a boolean.
  double number = 0;
  std::string key;  // In its parent.
  std::string text;
};

}  // namespace tokserve::tokenizers

#pragma once

#include <cstddef>

namespace tokserve::tokenizers {

// How far a JSON string has been decoded over its own bytes. `out` never passes `in`.
struct JsonCursor {
  const char* in;
  const char* end;
  char* out;

  [[nodiscard]] std::size_t left() const noexcept { return static_cast<std::size_t>(end - in); }
};

}  // namespace tokserve::tokenizers

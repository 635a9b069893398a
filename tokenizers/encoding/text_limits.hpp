#pragma once

#include <cstddef>

namespace tokserve::tokenizers {

// Some makers' code cuts a very long text into parts and encodes each on its own, which may change
// the tokens at the cuts. Sizes are in characters, after normalization, and 0 is no limit.
struct TextLimits {
  std::size_t window = 0;     // The text is first cut into windows of this size.
  bool ends_at_line = false;  // A full window ends before its last line feed, if it has one.
  std::size_t run = 0;        // Within a window, of whitespace in a row or of anything else.

  [[nodiscard]] bool may_cut(std::size_t bytes) const noexcept {
    return (window != 0 && bytes > window) || (run != 0 && bytes > run);
  }
};

}  // namespace tokserve::tokenizers

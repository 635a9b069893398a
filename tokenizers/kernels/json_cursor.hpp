#pragma once

#include <array>
#include <cstddef>

namespace tokserve::tokenizers {

// How far a JSON string has been decoded over its own bytes. `out` never passes `in`.
struct JsonCursor {
  const char* in;
  const char* end;
  char* out;

  [[nodiscard]] std::size_t left() const noexcept { return static_cast<std::size_t>(end - in); }
};

// The common escapes and what they mean, by the low bits of how far their letters lie above 0x60.
inline constexpr std::array<char, 16> kEscapeLetters{'"', 0, 'r', 0, 't', 0, 0,  0,
                                                     0,   0, 0,   0, 0,   0, 'n'};
inline constexpr std::array<char, 16> kEscapeMeanings{'"', 0, '\r', 0, '\t', 0, 0,   0,
                                                      0,   0, 0,    0, 0,    0, '\n'};

}  // namespace tokserve::tokenizers

#pragma once

#include <cstdint>

namespace tokserve {

// A half-open range of the original text.
struct Offset {
  std::uint32_t start;
  std::uint32_t end;

  friend bool operator==(Offset, Offset) = default;
};

}  // namespace tokserve

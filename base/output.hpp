#pragma once

#include <string_view>

#include "base/buffer.hpp"

namespace tokserve {

// Bytes on their way to a client or a file.
using Output = Buffer<char>;

inline void append(Output& out, std::string_view text) { out.append({text.data(), text.size()}); }

[[nodiscard]] inline std::string_view view(const Output& out) noexcept {
  return {out.data(), out.size()};
}

}  // namespace tokserve

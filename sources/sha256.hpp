#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tokserve::sources {

// The digest of the parts joined, in lower-case hex.
[[nodiscard]] std::string sha256_hex(std::span<const std::string_view> parts);
[[nodiscard]] inline std::string sha256_hex(std::string_view content) {
  return sha256_hex(std::span(&content, 1));
}

}  // namespace tokserve::sources

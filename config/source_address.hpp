#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tokserve {

// Where a model's SOURCE points.
struct SourceAddress {
  enum class Kind : std::uint8_t { kPath, kHub, kUrl };

  Kind kind = Kind::kPath;
  std::string location;  // The path, the URL, or the hub name without its revision.
  std::string revision;  // For the hub only: "main" unless another is given.

  // The hub name, or the last part of the path.
  [[nodiscard]] std::string default_name() const;
};

// It looks at the disk, since a folder that exists beats a hub model of the same spelling.
[[nodiscard]] SourceAddress parse_source(std::string_view source);

}  // namespace tokserve

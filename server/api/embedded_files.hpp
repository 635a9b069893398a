#pragma once

#include <span>
#include <string_view>

// Files that are built into the program. cmake/embed.cmake writes these functions.
namespace tokserve::api {

struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

[[nodiscard]] std::span<const EmbeddedFile> playground_files() noexcept;
[[nodiscard]] std::span<const EmbeddedFile> openapi_files() noexcept;

}  // namespace tokserve::api

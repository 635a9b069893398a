#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "bulk/record_syntax.hpp"

// Tells Parquet and Arrow files, and what their writers leave beside them.
namespace tokserve::bulk {

[[nodiscard]] constexpr bool is_arrow_format(std::optional<InputFormat> format) noexcept {
  return format == InputFormat::kParquet || format == InputFormat::kArrow;
}

// By a file's first 8 bytes.
[[nodiscard]] std::optional<InputFormat> arrow_format_of(std::string_view head) noexcept;

enum class DatasetRole : std::uint8_t {
  kData,
  kSideFile,  // It describes the data set.
  kLeftover,  // It has rows, but they are no part of the data set.
};

// Of a file below a folder that holds Parquet or Arrow.
[[nodiscard]] DatasetRole role_in_dataset(const std::filesystem::path& file,
                                          const std::filesystem::path& folder);

}  // namespace tokserve::bulk

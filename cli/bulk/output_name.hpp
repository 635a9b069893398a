#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "bulk/arrow/arrow_library.hpp"

// What the name of an output promises of its content.
namespace tokserve::cli {

enum class OutputKind : std::uint8_t { kJsonLines, kNpy, kPlainText, kParquet, kArrow, kDatatrove };

// Nothing for a name that promises no format. Throws SettingsError for one that is not written.
[[nodiscard]] std::optional<OutputKind> kind_named_by(const std::string& path);

// Throws SettingsError if the name promises anything else.
void check_output_name(const std::string& path, OutputKind kind);

// For lines of JSON, which can be the rows of Parquet or Arrow too: the format that the name asks
// for, if it is one of those. Throws SettingsError if it promises yet another.
[[nodiscard]] std::optional<bulk::ArrowFormat> arrow_format_for_lines(const std::string& path);

// The path of the ids of a Megatron data set, for its prefix or either of its files; and of a
// datatrove file, with or without its ending. They throw SettingsError.
[[nodiscard]] std::string megatron_output(const std::string& path);
[[nodiscard]] std::string datatrove_output(const std::string& path);

}  // namespace tokserve::cli

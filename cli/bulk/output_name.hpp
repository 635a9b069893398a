#pragma once

#include <cstdint>
#include <optional>
#include <string>

// What the name of an output promises of its content.
namespace tokserve::cli {

enum class OutputKind : std::uint8_t { kJsonLines, kNpy, kPlainText };

// Nothing for a name that promises no format. Throws SettingsError for one that is not written.
[[nodiscard]] std::optional<OutputKind> kind_named_by(const std::string& path);

// Throws SettingsError if the name promises anything else.
void check_output_name(const std::string& path, OutputKind kind);

}  // namespace tokserve::cli

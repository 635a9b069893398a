#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tokserve::config {

// The message goes on from the name of whatever held the value: "must be ...".
class BadValue : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
  BadValue(std::string_view wanted, std::string_view given);
};

// These throw BadValue.
[[nodiscard]] std::size_t parse_count(std::string_view text, std::size_t least, std::size_t most);
[[nodiscard]] std::size_t parse_size(std::string_view text);                    // "64MiB"
[[nodiscard]] std::chrono::milliseconds parse_duration(std::string_view text);  // "10s"
[[nodiscard]] bool parse_switch(std::string_view text);
// Leaves out a byte order mark.
[[nodiscard]] std::string read_text_file(const std::filesystem::path& path);

[[nodiscard]] std::string format_size(std::size_t bytes);
[[nodiscard]] std::string format_duration(std::chrono::milliseconds duration);

[[nodiscard]] std::string_view trimmed(std::string_view text) noexcept;
[[nodiscard]] std::string lower_case(std::string_view text);  // Of ASCII letters.

}  // namespace tokserve::config

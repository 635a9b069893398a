#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "chat/values/value.hpp"

// Numbers to and from text. An integer past 64 bits is an error.
namespace tokserve::chat {

// What int(text, base) and float(text) give, or nothing where they raise ValueError.
[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text, std::int64_t base);
[[nodiscard]] std::optional<double> parse_real(std::string_view text);

[[nodiscard]] Value truncated_to_integer(double number);
[[nodiscard]] std::string print_real(double number, std::chars_format format,
                                     std::size_t precision);

}  // namespace tokserve::chat

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "config/environment.hpp"

// Small pieces of URLs and headers.
namespace tokserve {

// Percent-encodes all but letters, digits and "-._~", which is also the form that S3 signs.
[[nodiscard]] std::string escape_segment(std::string_view segment);
[[nodiscard]] std::string escape_path(std::string_view path);  // Keeps the slashes.

// Whether text from a server is a short name, and so safe in a message or a host name.
[[nodiscard]] bool is_plain_word(std::string_view text) noexcept;

// Without the white space around it. Throws LoadError, naming `origin` and not quoting the text,
// if it cannot stand in a header.
[[nodiscard]] std::string checked_secret(std::string_view text, std::string_view origin);
// The same for a variable. Empty if it is unset.
[[nodiscard]] std::string secret_in(const Environment& environment, std::string_view variable);

// The URL in a variable, with no slash at its end. A bare host gets `default_scheme`.
[[nodiscard]] std::optional<std::string> endpoint_in(const Environment& environment,
                                                     std::string_view variable,
                                                     std::string_view default_scheme);

// Throws LoadError if the variable is neither on nor off.
[[nodiscard]] bool is_switched_on(const Environment& environment, std::string_view variable);

}  // namespace tokserve

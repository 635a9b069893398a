#pragma once

#include <string>
#include <string_view>

// Small pieces of URLs and messages.
namespace tokserve {

// Percent-encodes all but letters, digits and "-._~", which is also the form that S3 signs.
[[nodiscard]] std::string escape_segment(std::string_view segment);
[[nodiscard]] std::string escape_path(std::string_view path);  // Keeps the slashes.

// Whether text from a server is a short name, and so safe in a message or a host name.
[[nodiscard]] bool is_plain_word(std::string_view text) noexcept;

}  // namespace tokserve

#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "tokenizers/kernels/kernel.hpp"

namespace tokserve::core {

// What can be wrong with a string, in the words that a client gets.
inline constexpr const char* kBadEscape =
    "the body is not valid JSON: a string has a bad escape or a lone surrogate";
inline constexpr const char* kUnescapedControl =
    "the body is not valid JSON: a string has a control character that is not escaped";
inline constexpr const char* kUnclosedString = "the body is not valid JSON: a string is not closed";

struct Unescaped {
  std::string_view text;
  std::size_t source_bytes;  // Up to the closing quote.
};

// Only vector code gains by it: with any other kernel, leave strings to the parser.
[[nodiscard]] bool unescapes_faster_in_place(tokenizers::Kernel kernel) noexcept;

// Decodes the JSON string whose opening quote comes just before `json`, over its own bytes. It
// needs 33 readable bytes after `json`. Throws InputError, but does not check UTF-8.
[[nodiscard]] Unescaped unescape_in_place(std::span<char> json, tokenizers::Kernel kernel);

}  // namespace tokserve::core

#pragma once

#include <cstdint>
#include <string_view>

#include "chat/values/runtime.hpp"

// Characters as Python 3.11 classes and maps them, which is by Unicode 14.
namespace tokserve::chat {

[[nodiscard]] constexpr bool is_space(char32_t code) noexcept {
  if (code < 0x80) return (code >= 0x1C && code <= ' ') || (code >= '\t' && code <= '\r');
  return code == 0x85 || code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) ||
         code == 0x2028 || code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}

[[nodiscard]] constexpr bool is_line_break(char32_t code) noexcept {
  return (code >= '\n' && code <= '\r') || (code >= 0x1C && code <= 0x1E) || code == 0x85 ||
         code == 0x2028 || code == 0x2029;
}

[[nodiscard]] constexpr bool is_ascii_digit(char c) noexcept { return c >= '0' && c <= '9'; }

[[nodiscard]] bool is_alpha(char32_t code);
[[nodiscard]] bool is_decimal(char32_t code);
[[nodiscard]] bool is_digit(char32_t code);
[[nodiscard]] bool is_numeric(char32_t code);
[[nodiscard]] bool is_alphanumeric(char32_t code);
[[nodiscard]] bool is_printable(char32_t code);
[[nodiscard]] bool starts_identifier(char32_t code);
[[nodiscard]] bool continues_identifier(char32_t code);

enum class LetterCase : std::uint8_t { kNone, kLower, kUpper, kTitle };
[[nodiscard]] LetterCase case_of(char32_t code);
// Whether the text has letters with case, and all are in this one.
[[nodiscard]] bool is_all_in_case(std::string_view text, LetterCase wanted);

// What the methods of str with these names do.
enum class Recasing : std::uint8_t { kLower, kUpper, kTitle, kCapitalize, kSwapCase, kCaseFold };
void write_recased(Runtime& runtime, std::string_view text, Recasing how);
[[nodiscard]] Value recased(Runtime& runtime, Value string, Recasing how);

}  // namespace tokserve::chat

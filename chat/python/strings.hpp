#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "chat/values/runtime.hpp"

// What Python's str does, over UTF-8. Positions are in bytes unless they are called indexes.
namespace tokserve::chat {

constexpr std::size_t kNowhere = std::string_view::npos;

[[nodiscard]] std::size_t count_characters(Runtime& runtime, std::string_view text);
// Where the character with this index starts, counting from the end if it is negative. The index
// just past the last character gives the text's size, and any other outside it gives kNowhere.
[[nodiscard]] std::size_t position_of_index(Runtime& runtime, std::string_view text,
                                            std::int64_t index);

[[nodiscard]] std::size_t find_first(Runtime& runtime, std::string_view text,
                                     std::string_view part);
[[nodiscard]] std::size_t find_last(Runtime& runtime, std::string_view text, std::string_view part);

[[nodiscard]] std::string_view without_leading_space(std::string_view text) noexcept;
[[nodiscard]] std::string_view without_trailing_space(std::string_view text) noexcept;

// A part of a string, which is markup if the whole is.
[[nodiscard]] inline Value part_of(Value whole, std::string_view part) noexcept {
  return Value::string(part).with_markup(whole.is_markup());
}

enum class Ends : std::uint8_t { kLeft, kRight, kBoth };
// `characters` is a string, or none for whitespace.
[[nodiscard]] Value stripped(Runtime& runtime, Value string, Value characters, Ends ends);
// Puts `fill` at these ends until the string has `width` characters.
[[nodiscard]] Value padded(Runtime& runtime, Value string, std::int64_t width,
                           std::string_view fill, Ends ends);
// A negative count means all.
[[nodiscard]] Value replaced(Runtime& runtime, std::string_view text, std::string_view old,
                             std::string_view replacement, std::int64_t count);

// Takes the first line off the text, as splitlines() would. The text must not be empty.
[[nodiscard]] std::string_view take_line(std::string_view& text, bool keeps_end) noexcept;

}  // namespace tokserve::chat

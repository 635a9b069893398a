#pragma once

#include <cstddef>
#include <string_view>

// Reads a template's own text in pieces: markers such as <|end|> or [INST], words, and single
// characters. It goes by their spelling, so it does not matter which are tokens of the vocabulary.
namespace tokserve::chat::markers {

[[nodiscard]] std::string_view trimmed(std::string_view text) noexcept;
[[nodiscard]] inline bool is_blank(std::string_view text) noexcept { return trimmed(text).empty(); }
[[nodiscard]] inline bool contains(std::string_view text, std::string_view part) noexcept {
  return text.find(part) != std::string_view::npos;
}

// Each of these returns a part of the first text, which is empty if there is no such thing.
[[nodiscard]] std::string_view first_piece(std::string_view text) noexcept;
// Only whitespace may stand before it.
[[nodiscard]] std::string_view leading_marker(std::string_view text) noexcept;
[[nodiscard]] std::string_view last_marker(std::string_view text) noexcept;
// It ends between two pieces.
[[nodiscard]] std::string_view common_prefix(std::string_view text,
                                             std::string_view other) noexcept;
// What follows the last quote or brace outside a marker, which may close a message's JSON.
[[nodiscard]] std::string_view after_json(std::string_view text) noexcept;

// Whether it has a marker or a word, and so can be searched for.
[[nodiscard]] bool is_distinctive(std::string_view text) noexcept;

}  // namespace tokserve::chat::markers

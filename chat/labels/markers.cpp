#include "chat/labels/markers.hpp"

#include <algorithm>

#include "base/utf8.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat::markers {
namespace {

bool is_word_byte(char c) noexcept {
  return !utf8::is_ascii(c) || c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') ||
         (c >= 'A' && c <= 'Z');
}

// 0 unless the text starts with one.
std::size_t marker_size(std::string_view text) noexcept {
  const bool is_angled = text.starts_with('<');
  if (!is_angled && !text.starts_with('[')) return 0;
  const bool may_have_spaces = text.starts_with("<|") || text.starts_with("<｜");
  const std::string_view stops = !is_angled ? "[]{}\"' \n" : may_have_spaces ? "<>\n" : "<> \n";
  const std::size_t last = text.find_first_of(stops, 1);
  return last != kNowhere && last > 1 && text[last] == (is_angled ? '>' : ']') ? last + 1 : 0;
}

void for_each_piece(std::string_view text, const auto& visit) {
  while (!text.empty()) {
    const std::string_view piece = first_piece(text);
    text.remove_prefix(piece.size());
    visit(piece, text);
  }
}

}  // namespace

std::string_view trimmed(std::string_view text) noexcept {
  return without_trailing_space(without_leading_space(text));
}

std::string_view first_piece(std::string_view text) noexcept {
  if (const std::size_t size = marker_size(text); size > 0) return text.substr(0, size);
  const auto word = std::ranges::find_if_not(text, is_word_byte) - text.begin();
  return text.substr(0, std::max<std::size_t>(static_cast<std::size_t>(word), 1));
}

std::string_view leading_marker(std::string_view text) noexcept {
  text = without_leading_space(text);
  return text.substr(0, marker_size(text));
}

std::string_view last_marker(std::string_view text) noexcept {
  std::string_view last = text.substr(0, 0);
  for_each_piece(text, [&](std::string_view piece, std::string_view /*rest*/) {
    if (marker_size(piece) > 0) last = piece;
  });
  return last;
}

std::string_view common_prefix(std::string_view text, std::string_view other) noexcept {
  std::size_t size = 0;
  while (size < text.size()) {
    const std::string_view piece = first_piece(text.substr(size));
    if (piece != first_piece(other.substr(size))) break;
    size += piece.size();
  }
  return text.substr(0, size);
}

std::string_view after_json(std::string_view text) noexcept {
  std::string_view after = text;
  for_each_piece(text, [&](std::string_view piece, std::string_view rest) {
    if (piece == "\"" || piece == "'" || piece == "}") after = rest;
  });
  return after;
}

bool is_distinctive(std::string_view text) noexcept {
  return !last_marker(text).empty() || std::ranges::any_of(text, is_word_byte);
}

}  // namespace tokserve::chat::markers

#include "tokenizers/encoding/text_parts.hpp"

#include <algorithm>

#include "base/utf8.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

// Where the first `count` characters end, or else the text.
std::size_t past_characters(std::string_view text, std::size_t count) noexcept {
  std::size_t at = 0;
  while (count > 0 && at < text.size()) {
    const std::size_t begin = at;
    at = std::min(at + count, text.size());
    while (at < text.size() && utf8::is_continuation(text[at])) ++at;
    count -= utf8::count(text.substr(begin, at - begin));
  }
  return at;
}

std::size_t start_of_character(std::string_view text, std::size_t at) noexcept {
  while (utf8::is_continuation(text[at])) --at;
  return at;
}

std::size_t first_window_size(const TextLimits& limits, std::string_view text) noexcept {
  const std::size_t full = past_characters(text, limits.window);
  if (full == text.size() || !limits.ends_at_line) return full;
  const std::size_t line = text.rfind('\n', full);
  return line != std::string_view::npos && line > 0 ? line : full;
}

// The window is measured in the normalized text, and its end is traced back from there.
std::size_t first_window_size(const TextLimits& limits, const Normalizers& normalizers,
                              std::string_view text) {
  if (limits.window == 0 || text.size() <= limits.window) return text.size();
  if (normalizers.empty()) return first_window_size(limits, text);
  constexpr std::size_t kSpareCharacters = 32;  // They may combine with the window's last one.
  TextBuffer held;
  TextBufferPair buffers;
  for (std::size_t characters = limits.window + kSpareCharacters;; characters *= 2) {
    const std::string_view start = text.substr(0, past_characters(text, characters));
    const TextView normal = normalize(normalizers, held.hold(start), {}, true, buffers).text;
    if (const std::size_t size = first_window_size(limits, normal.bytes); size < normal.size()) {
      return std::max<std::size_t>(start_of_character(text, normal.origin(size) & ~kEmptyOrigin),
                                   utf8::size_from_lead(text[0]));
    }
    if (start.size() == text.size()) return text.size();
  }
}

// As Python's str.isspace().
bool is_python_space(char32_t code) {
  return (code >= 0x1C && code <= 0x1F) || unicode::is_whitespace(code);
}

// Where a run first passes `most` characters, or else the end of the text. Such a run has more
// than that many bytes too, so it is enough to look at the runs that lie so far apart.
std::size_t first_run_cut(std::size_t most, std::string_view text) {
  for (std::size_t at = 0; most != 0 && text.size() - at > most;) {
    at = start_of_character(text, at + most);
    const bool of_spaces = is_python_space(utf8::at(text, at).code);
    while (at > 0 && is_python_space(utf8::before(text, at).code) == of_spaces)
      at -= utf8::before(text, at).size;
    for (std::size_t count = 0;
         at < text.size() && is_python_space(utf8::at(text, at).code) == of_spaces; ++count) {
      if (count == most) return at;
      at += utf8::size_from_lead(text[at]);
    }
  }
  return text.size();
}

}  // namespace

TextPart next_part(const TextLimits& limits, const Normalizers& normalizers, std::string_view text,
                   TextPart part) {
  const std::size_t begin = part.end;
  if (begin == part.window_end)
    part.window_end += first_window_size(limits, normalizers, text.substr(begin));
  part.end += first_run_cut(limits.run, text.substr(begin, part.window_end - begin));
  return part;
}

}  // namespace tokserve::tokenizers

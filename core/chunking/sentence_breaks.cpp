#include "core/chunking/sentence_breaks.hpp"

#include <algorithm>

#include "core/chunking/abbreviations.hpp"
#include "core/chunking/line_ends.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve {
namespace {

// The last line end of the whitespace in [begin, end) if that holds a blank line, else 0.
std::size_t paragraph_end(std::string_view text, std::size_t begin, std::size_t end) noexcept {
  std::size_t lines = 0;
  std::size_t last = 0;
  while (begin < end) {
    const utf8::Char space = utf8::at(text, begin);
    begin += space.size;
    if (!line_ends_at(text, begin)) continue;
    lines += space.code == kParagraphSeparator ? 2 : 1;
    last = begin;
  }
  return lines > 1 ? last : 0;
}

// Of every line end in UTF-8, the first byte is one of these.
bool may_start_line_end(char byte) noexcept {
  return byte == '\n' || byte == '\r' || byte == '\xC2' || byte == '\xE2';
}

// To ICU every line is a paragraph. This spells line ends as spaces, byte for byte.
void unwrap_lines(std::string_view text, std::string& unwrapped) {
  unwrapped.assign(text);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!may_start_line_end(text[at])) continue;
    const std::size_t end = unicode::skip_whitespace(text, at);
    if (end == at) continue;
    std::fill_n(&unwrapped[at], end - at, ' ');
    if (const std::size_t last = paragraph_end(text, at, end); last > 0) unwrapped[last - 1] = '\n';
    at = end - 1;
  }
}

// Between two such, ICU's break is in an address or in code, as in "?q=1" and "!=".
bool is_visible_ascii(char byte) noexcept { return utf8::is_ascii(byte) && byte > ' '; }

}  // namespace

void SentenceBreaks::find(std::string_view window, std::size_t origin, std::size_t from,
                          std::size_t to, std::vector<std::uint32_t>& breaks) {
  unwrap_lines(window, unwrapped_);
  const auto first_new = static_cast<std::ptrdiff_t>(breaks.size());
  icu_.find(unwrapped_, origin, from, to, breaks);

  const auto is_false_end = [&](std::size_t position) {
    const std::size_t end = position - origin;
    if (end == window.size() || unwrapped_[end - 1] == '\n') return false;
    return (is_visible_ascii(window[end - 1]) && is_visible_ascii(window[end])) ||
           ends_in_abbreviation(window.substr(0, unicode::skip_whitespace_back(window, end, 0)));
  };
  breaks.erase(std::remove_if(breaks.begin() + first_new, breaks.end(), is_false_end),
               breaks.end());
}

}  // namespace tokserve

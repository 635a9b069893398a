#include "core/chunking/sentence_breaks.hpp"

#include <unicode/uchar.h>

#include <algorithm>

#include "core/chunking/abbreviations.hpp"
#include "core/chunking/joining_stops.hpp"
#include "core/chunking/line_ends.hpp"
#include "core/chunking/respell.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::core {
namespace {

bool is_lower_case(char32_t code) noexcept { return u_islower(static_cast<UChar32>(code)) != 0; }

// Between two such, ICU's break is in an address or in code, as in "?q=1" and "!=".
bool is_visible_ascii(char byte) noexcept { return utf8::is_ascii(byte) && byte > ' '; }

// As in: "Stop!" he said.
bool is_in_reported_speech(std::string_view before, char32_t next) noexcept {
  const auto last = static_cast<UChar32>(utf8::before(before, before.size()).code);
  return is_lower_case(next) && u_getIntPropertyValue(last, UCHAR_SENTENCE_BREAK) == U_SB_CLOSE;
}

// As in "\n2.". After a word and a lone newline, a number may well end a wrapped sentence.
bool ends_in_list_number(std::string_view text, std::string_view respelled) {
  constexpr std::size_t kMostDigits = 3;
  if (!text.ends_with('.')) return false;
  text.remove_suffix(1);
  const std::size_t number = text.find_last_not_of("0123456789") + 1;
  if (number == text.size() || text.size() - number > kMostDigits) return false;

  const std::size_t gap = tokenizers::unicode::skip_whitespace_back(text, number, 0);
  if (gap == 0 || respelled.substr(gap, number - gap).find('\n') != std::string_view::npos) {
    return true;
  }
  const char32_t last = utf8::before(text, gap).code;
  if (last == ',' || u_isalnum(static_cast<UChar32>(last)) != 0) return false;
  for (std::size_t at = gap; at < number;) {
    at += utf8::size_from_lead(text[at]);
    if (line_ends_at(text, at)) return true;
  }
  return false;
}

}  // namespace

void SentenceBreaks::find(std::string_view window, std::size_t origin, std::size_t from,
                          std::size_t to, std::vector<std::uint32_t>& breaks) {
  respell_for_sentences(window, respelled_);
  const auto first_new = static_cast<std::ptrdiff_t>(breaks.size());
  icu_.find(respelled_, origin, from, to, breaks);

  const auto is_false_end = [&](std::size_t position) {
    const std::size_t end = position - origin;
    if (end == window.size() || respelled_[end - 1] == '\n') return false;
    if (is_visible_ascii(window[end - 1]) && is_visible_ascii(window[end])) return true;
    const std::string_view before =
        window.substr(0, tokenizers::unicode::skip_whitespace_back(window, end, 0));
    return before.empty() || ends_in_abbreviation(before) ||
           follows_joining_stop(window, before.size()) || ends_in_list_number(before, respelled_) ||
           is_in_reported_speech(before, utf8::at(window, end).code);
  };
  breaks.erase(std::remove_if(breaks.begin() + first_new, breaks.end(), is_false_end),
               breaks.end());
}

bool starts_lower_case_sentence(std::string_view text, std::size_t position) {
  if (text[position - 1] != ' ' || !is_lower_case(utf8::at(text, position).code)) return false;
  const std::string_view before = text.substr(0, text.find_last_not_of(' ', position - 1) + 1);
  return before.ends_with('.') && !ends_in_abbreviation(before);
}

}  // namespace tokserve::core

#include "core/chunking/respell.hpp"

#include <unicode/uchar.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/chunking/line_ends.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::core {
namespace {

// To ICU the first belongs to the sentence before it, and the second may start the next.
constexpr char kCloser = ')';
constexpr char kStarter = '#';

bool is_one_of(char32_t code, std::u32string_view codes) noexcept {
  return codes.find(code) != std::u32string_view::npos;
}

// Each of its steps is given the place of a character, and returns where to go on.
class Respeller {
 public:
  Respeller(std::string_view text, std::string& respelled) noexcept
      : text_(text), respelled_(respelled) {}

  void run() {
    for (std::size_t at = 0; at < text_.size();) {
      const utf8::Char here = utf8::at(text_, at);
      const std::size_t next = at + here.size;
      switch (here.code) {
        case '\n':
        case '\r':
        case kNextLine:
        case kLineSeparator:
        case kParagraphSeparator: at = free_dash(unwrap(at)); break;
        case '.':
        case '!':
        case '?': at = attach_guillemet(attach_marks(next)); break;
        case U'。':
        case U'！':
        case U'？': at = free_opener(next); break;
        default: at = next;
      }
    }
  }

 private:
  // A space at the end of the text.
  [[nodiscard]] utf8::Char peek(std::size_t at) const noexcept {
    return at < text_.size() ? utf8::at(text_, at) : utf8::Char{' ', 0};
  }
  [[nodiscard]] bool is_in(std::size_t at, std::uint32_t categories) const noexcept {
    return (U_GET_GC_MASK(static_cast<UChar32>(peek(at).code)) & categories) != 0;
  }
  std::size_t fill(std::size_t begin, std::size_t end, char byte) noexcept {
    std::fill_n(&respelled_[begin], end - begin, byte);
    return end;
  }

  // To ICU every line is a paragraph. Only the last line end after a blank line stays one.
  std::size_t unwrap(std::size_t at) {
    const std::size_t end = fill(at, tokenizers::unicode::skip_whitespace(text_, at), ' ');
    std::size_t lines = 0;
    std::size_t last = 0;
    while (at < end) {
      const utf8::Char space = utf8::at(text_, at);
      at += space.size;
      if (!line_ends_at(text_, at)) continue;
      lines += space.code == kParagraphSeparator ? 2 : 1;
      last = at;
    }
    if (lines > 1) respelled_[last - 1] = '\n';
    return end;
  }

  // To ICU a dash continues a sentence. At the start of a line it is a bullet, or opens speech.
  std::size_t free_dash(std::size_t at) noexcept {
    const utf8::Char dash = peek(at);
    if (!is_one_of(dash.code, U"-–—") || peek(at + dash.size).code != ' ') return at;
    return fill(at, at + dash.size, kStarter);
  }

  // A footnote or the end of emphasis, as in "so.[1]" and "**so.**", goes with its sentence.
  std::size_t attach_marks(std::size_t at) noexcept {
    for (;;) {
      std::size_t last = at;
      if (peek(at).code == '[') {
        last = std::min(text_.find_first_not_of("0123456789", at + 1), text_.size());
        if (peek(last).code != ']') return at;
      } else if (!is_one_of(peek(at).code, U"*_\"")) {
        return at;
      }
      at = fill(at, last + 1, kCloser);
    }
  }

  // French sets a space before the closing guillemet.
  std::size_t attach_guillemet(std::size_t at) {
    const utf8::Char space = peek(at);
    if (!is_one_of(space.code, U" \u00A0\u202F") || peek(at + space.size).code != U'»') return at;
    const std::size_t end = at + space.size + peek(at + space.size).size;
    return tokenizers::unicode::is_whitespace(peek(end).code) ? fill(at, end, kCloser) : at;
  }

  // ICU would leave the next sentence's opening bracket behind, where no space comes between.
  std::size_t free_opener(std::size_t at) noexcept {
    while (is_in(at, U_GC_PE_MASK | U_GC_PF_MASK)) at += peek(at).size;
    return is_in(at, U_GC_PS_MASK | U_GC_PI_MASK) ? fill(at, at + peek(at).size, kStarter) : at;
  }

  std::string_view text_;
  std::string& respelled_;
};

}  // namespace

void respell_for_sentences(std::string_view text, std::string& respelled) {
  respelled.assign(text);
  Respeller(text, respelled).run();
}

}  // namespace tokserve::core

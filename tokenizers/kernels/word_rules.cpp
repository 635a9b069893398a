#include "tokenizers/kernels/word_rules.hpp"

#include <algorithm>

#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

using Flags = ClassTable::Flags;

// Matches one word. Each function takes the position to match at and returns the match's end.
class WordMatcher {
 public:
  WordMatcher(const WordRules& rules, std::string_view text) noexcept
      : rules_(rules), text_(text) {}

  [[nodiscard]] std::size_t gpt2(std::size_t at) const noexcept {
    if (const std::size_t size = rules_.contraction_size(text_, at)) return at + size;
    const std::size_t body = text_[at] == ' ' ? at + 1 : at;
    const Flags kind = flags(body) & (kLetter | kNumber | kSymbol);
    return kind != 0 ? skip(body, kind) : spaces(at);
  }

  [[nodiscard]] std::size_t llama3(std::size_t at) const noexcept {
    if (const std::size_t size = rules_.contraction_size(text_, at)) return at + size;
    if (const std::size_t body = after_prefix(at, kNumber); is(body, kLetter)) {
      return skip(body, kLetter);
    }
    return is(at, kNumber) ? digits(at) : symbols_or_spaces(at, "\r\n");
  }

  [[nodiscard]] std::size_t o200k(std::size_t at) const noexcept {
    if (const std::size_t body = after_prefix(at, kNumber); is(body, kLetter)) {
      const std::size_t end = cased_letters(body);
      return end + rules_.contraction_size(text_, end);
    }
    return is(at, kNumber) ? digits(at) : symbols_or_spaces(at, "\r\n/");
  }

  [[nodiscard]] std::size_t deepseek(std::size_t at) noexcept {
    if (rules_.isolates()) {
      if (is(at, kNumber)) return digits(at);
      kind_ = flags(at) & kKanji;
      isolated_ = kNumber | kKanji;
    }
    if ((is(at, kSymbol) || text_[at] == '~') && utf8::is_ascii(text_[at]) &&
        is_ascii_letter(at + 1)) {
      for (++at; is_ascii_letter(at);) ++at;
      return at;
    }
    if (const std::size_t body = after_prefix(at, kSymbol); is(body, kLetter)) {
      return skip(body, kLetter);
    }
    if (is(at, kSymbol | kSpace)) return symbols_or_spaces(at, "\r\n");
    // The regex matches nothing here, and what it skips is a piece too.
    while (!is_end(at) && !is(at, kLetter | kSymbol | kSpace) && !is(next(at), kLetter)) {
      at = next(at);
    }
    return at;
  }

 private:
  static constexpr Flags kLetter = WordRules::kLetter;
  static constexpr Flags kNumber = WordRules::kNumber;
  static constexpr Flags kSpace = WordRules::kSpace;
  static constexpr Flags kNewline = WordRules::kNewline;
  static constexpr Flags kSymbol = WordRules::kSymbol;
  static constexpr Flags kUpper = WordRules::kUpper;
  static constexpr Flags kLower = WordRules::kLower;
  static constexpr Flags kKanji = WordRules::kKanji;

  [[nodiscard]] bool is_end(std::size_t at) const noexcept {
    return at >= text_.size() || (rules_.classes()[utf8::at(text_, at).code] & isolated_) != kind_;
  }
  [[nodiscard]] Flags flags(std::size_t at) const noexcept {
    const Flags found = at < text_.size() ? rules_.classes()[utf8::at(text_, at).code] : 0;
    return (found & isolated_) == kind_ ? found : 0;
  }
  [[nodiscard]] bool is(std::size_t at, unsigned any_of) const noexcept {
    return (flags(at) & any_of) != 0;
  }
  [[nodiscard]] bool is_ascii_letter(std::size_t at) const noexcept {
    return is(at, kLetter) && utf8::is_ascii(text_[at]);
  }
  [[nodiscard]] std::size_t next(std::size_t at) const noexcept {
    return at + utf8::size_from_lead(text_[at]);
  }

  [[nodiscard]] std::size_t skip(std::size_t at, Flags wanted, Flags unwanted = 0) const noexcept {
    while (at < text_.size()) {
      const utf8::Char c = utf8::at(text_, at);
      if ((rules_.classes()[c.code] & (wanted | unwanted | isolated_)) != (wanted | kind_)) break;
      at += c.size;
    }
    return at;
  }

  // Letters may take in one character before them.
  [[nodiscard]] std::size_t after_prefix(std::size_t at, Flags excluded) const noexcept {
    return is(at, kLetter | kNewline | excluded) ? at : next(at);
  }

  // Capitals, then small letters. Letters without case count as either.
  [[nodiscard]] std::size_t cased_letters(std::size_t at) const noexcept {
    std::size_t caseless_end = 0;
    while (is(at, kLetter) && !is(at, kLower)) {
      const bool is_caseless = !is(at, kUpper);
      at = next(at);
      if (is_caseless) caseless_end = at;
    }
    if (is(at, kLower)) return skip(at, kLetter, kUpper);
    return caseless_end > 0 ? caseless_end : at;
  }

  [[nodiscard]] std::size_t digits(std::size_t at) const noexcept {
    for (std::size_t n = 0; n < rules_.digits() && is(at, kNumber); ++n) at = next(at);
    return at;
  }

  [[nodiscard]] std::size_t symbols_or_spaces(std::size_t at,
                                              std::string_view tail) const noexcept {
    if (const std::size_t body = text_[at] == ' ' ? at + 1 : at; is(body, kSymbol)) {
      const std::size_t end = skip(body, kSymbol);
      return is_end(end) ? end : std::min(text_.find_first_not_of(tail, end), text_.size());
    }
    const std::size_t end = skip(at, kSpace);
    if (end == text_.size() && rules_.joins_final_spaces()) return end;
    const std::size_t newline = text_.substr(at, end - at).find_last_of("\r\n");
    return newline != std::string_view::npos ? at + newline + 1 : spaces(at);
  }

  // The last of several spaces goes with what follows it.
  [[nodiscard]] std::size_t spaces(std::size_t at) const noexcept {
    const std::size_t end = skip(at, kSpace);
    return is_end(end) || end == next(at) ? end : end - utf8::before(text_, end).size;
  }

  const WordRules& rules_;
  std::string_view text_;
  // The text ends, for this word, at a character that differs from `kind_` in these flags.
  Flags isolated_ = 0;
  Flags kind_ = 0;
};

}  // namespace

WordRules::WordRules(const WordGrammar& grammar) : grammar_(grammar) {
  const CodePointSet known = unicode::property(grammar.as_llama_cpp ? "Age=15.1" : "Any");
  const auto property = [&known](std::string_view name) { return unicode::property(name) & known; };
  const WordShape shape = grammar.shape;
  const CodePointSet letters =
      grammar.marks_are_letters ? property("L") | property("M") : property("L");
  // In one shape a mark is a symbol as well as a letter.
  const CodePointSet never_symbols = shape == WordShape::kO200k ? property("L") : letters;
  classes_.add(letters, kLetter);
  classes_.add(property("N"), kNumber);
  classes_.add(property("space"), kSpace);
  classes_.add(CodePointSet::of(U"\r\n"), kNewline);
  CodePointSet symbols = ~(never_symbols | property("N") | property("space"));
  if (shape == WordShape::kDeepSeek) {
    symbols = property("P") | property("S");
    if (grammar.as_llama_cpp) symbols = symbols & ~CodePointSet::of(U'~');
  }
  classes_.add(symbols, kSymbol);
  if (shape == WordShape::kO200k) {
    const CodePointSet cased = grammar.as_llama_cpp ? CodePointSet::range(0, 0x7F) : known;
    classes_.add((property("Lu") | property("Lt")) & cased, kUpper);
    classes_.add(property("Ll") & cased, kLower);
  }
  if (grammar.isolates) {
    classes_.add(CodePointSet::range(0x3040, 0x30FF) | CodePointSet::range(0x4E00, 0x9FA5), kKanji);
  }
}

std::size_t WordRules::word_end(std::string_view text, std::size_t begin) const noexcept {
  WordMatcher matcher(*this, text);
  switch (shape()) {
    case WordShape::kGpt2: return matcher.gpt2(begin);
    case WordShape::kLlama3: return matcher.llama3(begin);
    case WordShape::kO200k: return matcher.o200k(begin);
    default: return matcher.deepseek(begin);
  }
}

std::size_t WordRules::contraction_size(std::string_view text, std::size_t begin) const noexcept {
  if (!grammar_.has_contractions || begin >= text.size() || text[begin] != '\'') return 0;
  const bool ignores_case = shape() != WordShape::kGpt2;
  const auto letter = [&](std::size_t i) {
    const char c = begin + i < text.size() ? text[begin + i] : '\0';
    return ignores_case && c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  };
  switch (letter(1)) {
    case 's':
    case 't':
    case 'm':
    case 'd': return 2;
    case 'r':
    case 'v': return letter(2) == 'e' ? 3 : 0;
    case 'l': return letter(2) == 'l' ? 3 : 0;
    default:
      return ignores_case && !grammar_.as_llama_cpp && text.substr(begin + 1).starts_with("ſ") ? 3
                                                                                               : 0;
  }
}

bool WordRules::always_splits(char32_t before, char32_t after) const noexcept {
  if (after == ' ') return (classes_[before] & kSpace) == 0;
  // A mark can be both a letter and a symbol.
  return (classes_[before] & (kLetter | kSymbol)) == kLetter && after != '\'' &&
         (classes_[after] & kLetter) == 0;
}

}  // namespace tokserve::tokenizers

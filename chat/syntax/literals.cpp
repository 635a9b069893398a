#include <algorithm>
#include <charconv>
#include <string>

#include "base/utf8.hpp"
#include "chat/python/numbers.hpp"
#include "chat/python/strings.hpp"
#include "chat/syntax/lexer.hpp"

namespace tokserve::chat {
namespace {

// Takes from `least` to `most` digits off the text, and gives the character with that code.
std::string take_coded_character(std::string_view& text, int base, std::size_t least,
                                 std::size_t most) {
  std::uint32_t code = 0;
  const char* const end = text.data() + std::min(most, text.size());
  const std::size_t size = std::from_chars(text.data(), end, code, base).ptr - text.data();
  if (size < least || code > 0x10FFFF) fail("an escape in a string is malformed");
  if (code >= 0xD800 && code < 0xE000) unsupported("a surrogate in a string");
  text.remove_prefix(size);
  return utf8::encode(code);
}

// Jinja turns such a character into an escape of its own, whose backslash is then escaped.
std::string spelled_as_escape(char32_t code) {
  std::string text = "\\U00000000";
  if (code < 0x10000) text = code < 0x100 ? "\\x00" : "\\u0000";
  for (auto digit = text.rbegin(); code != 0; code >>= 4U)
    *digit++ = "0123456789abcdef"[code & 0xFU];
  return text;
}

// Takes what follows a backslash.
std::string take_escape(std::string_view& text) {
  constexpr std::string_view kLetters = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  const char letter = text.front();
  if (letter >= '0' && letter <= '7') return take_coded_character(text, 8, 1, 3);
  const utf8::Char character = utf8::at(text, 0);
  text.remove_prefix(character.size);
  if (character.size > 1) return spelled_as_escape(character.code);
  if (const std::size_t at = kLetters.find(letter); at != kNowhere) return {kMeanings[at]};
  switch (letter) {
    case '\n': return {};
    case 'x': return take_coded_character(text, 16, 2, 2);
    case 'u': return take_coded_character(text, 16, 4, 4);
    case 'U': return take_coded_character(text, 16, 8, 8);
    case 'N': unsupported("a character's name in a string");
    default: return {'\\', letter};
  }
}

// The end of the digits from `at`, between which single underscores may stand.
std::size_t end_of_digits(std::string_view text, std::size_t at,
                          std::string_view digits = "0123456789") {
  const auto has_digit_at = [&](std::size_t place) {
    return place < text.size() && digits.find(text[place]) != kNowhere;
  };
  while (has_digit_at(at)) at += text.substr(at + 1, 1) == "_" && has_digit_at(at + 2) ? 2 : 1;
  return at;
}

// Where the text's first number ends if it has a fraction or an exponent, and else 0.
std::size_t size_of_real(std::string_view text) {
  const std::size_t whole = end_of_digits(text, 0);
  std::size_t end = whole;
  const auto is_at = [text](std::size_t at, std::string_view set) {
    return at < text.size() && set.find(text[at]) != kNowhere;
  };
  const auto take_digits_from = [&](std::size_t at) {
    if (const std::size_t stop = end_of_digits(text, at); stop > at) end = stop;
  };
  if (is_at(end, ".")) take_digits_from(end + 1);
  if (is_at(end, "eE")) take_digits_from(end + (is_at(end + 1, "+-") ? 2 : 1));
  return end == whole ? 0 : end;
}

std::size_t size_of_integer(std::string_view text) {
  if (text.front() != '0') return end_of_digits(text, 0);
  for (const auto& [letters, digits] :
       {std::pair{"bB", "01"}, {"oO", "01234567"}, {"xX", "0123456789abcdefABCDEF"}}) {
    if (text.substr(1, 1).find_first_of(letters) == kNowhere) continue;
    const std::size_t begin = text.substr(2, 1) == "_" ? 3 : 2;
    if (const std::size_t end = end_of_digits(text, begin, digits); end > begin) return end;
  }
  return end_of_digits(text, 0, "0");
}

}  // namespace

Value take_string_literal(std::string_view& text, Arena& arena) {
  const char quote = text.front();
  std::string_view rest = text.substr(1);
  std::string value;
  while (!rest.starts_with(quote)) {
    if (rest.size() < 2) fail("a string has no closing quote");
    const char next = rest.front();
    rest.remove_prefix(1);
    value += next == '\\' ? take_escape(rest) : std::string{next};
  }
  text = rest.substr(1);
  return arena.string(value);
}

Value take_number_literal(std::string_view& text, bool follows_dot, Arena& arena) {
  const std::size_t real_size = follows_dot ? 0 : size_of_real(text);
  std::string spelling(text.substr(0, real_size > 0 ? real_size : size_of_integer(text)));
  text.remove_prefix(spelling.size());
  if (real_size > 0) return Value::real(parse_real(spelling).value_or(0));
  std::erase(spelling, '_');
  constexpr std::string_view kLargest = "9223372036854775807";
  const bool is_big =
      std::pair(spelling.size(), std::string_view(spelling)) > std::pair(kLargest.size(), kLargest);
  if (is_big && spelling.front() != '0') return Value::big_integer(arena.string(spelling).text());
  return Value::integer(parse_integer(spelling, 0).value_or(0));
}

}  // namespace tokserve::chat

#include "chat/python/numbers.hpp"

#include <cmath>
#include <cstdlib>

#include "base/utf8.hpp"
#include "chat/python/characters.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat {
namespace {

struct Numeral {
  bool is_negative = false;
  std::string body;  // In lower case.
};

std::optional<Numeral> split_numeral(std::string_view text) {
  // These four are whitespace to Python, except around a number in ASCII.
  const bool has_separator = text.find_first_of("\x1C\x1D\x1E\x1F") != kNowhere;
  if (has_separator) return std::nullopt;
  text = without_trailing_space(without_leading_space(text));
  Numeral numeral{text.starts_with('-'), {}};
  if (numeral.is_negative || text.starts_with('+')) text.remove_prefix(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (!utf8::is_ascii(c)) {
      if (is_decimal(utf8::at(text, at).code)) unsupported("a number in digits other than ASCII's");
      return std::nullopt;
    }
    numeral.body += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  if (numeral.body.empty() || numeral.body.front() == '-') return std::nullopt;
  return numeral;
}

// Returns false unless each stood between two digits.
bool remove_underscores(std::string& body, bool (*is_digit_here)(char)) {
  for (std::size_t at = 0; (at = body.find('_', at)) != std::string::npos; ++at) {
    if (at == 0 || !is_digit_here(body[at - 1]) || !is_digit_here(body[at + 1])) return false;
  }
  std::erase(body, '_');
  return true;
}

// Takes off a prefix such as "0x" if it suits the base, and gives the base in force.
std::int64_t take_base_prefix(std::string& body, std::int64_t base) {
  for (const auto& [prefix, its_base] : {std::pair{"0x", 16}, {"0o", 8}, {"0b", 2}}) {
    if (!body.starts_with(prefix) || (base != 0 && base != its_base)) continue;
    body.erase(0, body[2] == '_' ? 3 : 2);
    return its_base;
  }
  return base == 0 ? 10 : base;
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text, std::int64_t base) {
  std::optional<Numeral> numeral = split_numeral(text);
  if (!numeral || base < 0 || base == 1 || base > 36) return std::nullopt;
  std::string& body = numeral->body;
  base = take_base_prefix(body, base);
  const auto is_any_digit = [](char c) { return c != '_' && c != '\0'; };
  if (body.starts_with('-') || !remove_underscores(body, is_any_digit)) return std::nullopt;
  if (numeral->is_negative) body.insert(body.begin(), '-');
  std::int64_t number = 0;
  const char* const end = body.data() + body.size();
  const auto [stop, error] = std::from_chars(body.data(), end, number, static_cast<int>(base));
  if (stop != end || error == std::errc::invalid_argument) return std::nullopt;
  if (error != std::errc()) unsupported("an integer past 64 bits");
  return number;
}

std::optional<double> parse_real(std::string_view text) {
  std::optional<Numeral> numeral = split_numeral(text);
  if (!numeral) return std::nullopt;
  std::string& body = numeral->body;
  if (body.ends_with(')') || !remove_underscores(body, is_ascii_digit)) return std::nullopt;
  double number = 0;
  const char* const end = body.data() + body.size();
  const auto [stop, error] = std::from_chars(body.data(), end, number);
  if (stop != end || error == std::errc::invalid_argument) return std::nullopt;
  // Only strtod() says in which direction it is out of range.
  if (error != std::errc()) number = std::strtod(body.c_str(), nullptr);
  return numeral->is_negative ? -number : number;
}

Value truncated_to_integer(double number) {
  if (!std::isfinite(number)) fail("infinity and NaN are not integers");
  if (std::fabs(number) >= 0x1p63) unsupported("an integer past 64 bits");
  return Value::integer(static_cast<std::int64_t>(number));
}

std::string print_real(double number, std::chars_format format, std::size_t precision) {
  constexpr std::size_t kMostDigits = 400;
  if (precision > kMostDigits) unsupported("a precision above 400");
  std::string text(2 * kMostDigits, '0');
  char* const begin = text.data();
  const auto digits = static_cast<int>(precision);
  text.resize(std::to_chars(begin, begin + text.size(), number, format, digits).ptr - begin);
  return text;
}

}  // namespace tokserve::chat

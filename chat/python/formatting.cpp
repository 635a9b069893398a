#include "chat/python/formatting.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "chat/python/characters.hpp"
#include "chat/python/numbers.hpp"
#include "chat/python/operators.hpp"
#include "chat/python/printing.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat {
namespace {

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

[[noreturn]] void refuse_format_type(Value value, char type) {
  const bool is_visible = type > ' ' && type <= '~';
  unsupported("the format '", std::string(1, is_visible ? type : '?'), "' for ", type_name(value));
}

std::string integer_digits(Value value, char type) {
  const auto number = static_cast<std::uint64_t>(value.as_integer());
  int base = 10;
  if (type == 'b') base = 2;
  if (type == 'o') base = 8;
  if (type == 'x' || type == 'X') base = 16;
  std::string digits(64, '0');
  char* const begin = digits.data();
  const std::uint64_t size = value.as_integer() < 0 ? -number : number;
  digits.resize(std::to_chars(begin, begin + digits.size(), size, base).ptr - begin);
  return digits;
}

std::string real_digits(Value value, const FormatSpec& spec) {
  const double size = std::fabs(to_real(value)) * (spec.type == '%' ? 100 : 1);
  if (spec.type == '\0' && !spec.precision) return repr_of_real(size);
  if (!is_one_of(spec.type, "eEfFgG%")) refuse_format_type(value, spec.type);
  std::chars_format format = std::chars_format::fixed;
  if (is_one_of(spec.type, "eE")) format = std::chars_format::scientific;
  if (is_one_of(spec.type, "gG")) format = std::chars_format::general;
  return print_real(size, format, spec.precision.value_or(6)) + (spec.type == '%' ? "%" : "");
}

void write_aligned(Runtime& runtime, std::string_view sign, std::string_view text, char align,
                   const FormatSpec& spec) {
  const std::size_t length = sign.size() + count_characters(runtime, text);
  const std::size_t missing = spec.width - std::min(spec.width, length);
  std::size_t before = align == '<' ? 0 : missing;
  if (align == '^') before /= 2;
  if (align == '=') runtime.write(sign);
  runtime.write_repeated(spec.fill, before);
  if (align != '=') runtime.write(sign);
  runtime.write(text);
  runtime.write_repeated(spec.fill, missing - before);
}

void write_number(Runtime& runtime, Value value, const FormatSpec& spec) {
  const bool is_whole = value.is_integral() && (spec.type == '\0' || is_one_of(spec.type, "dboxX"));
  if (is_whole && spec.precision) unsupported("a precision for an integer");
  std::string digits = is_whole ? integer_digits(value, spec.type) : real_digits(value, spec);
  runtime.spend(digits.size());
  if (is_one_of(spec.type, "XEFG")) {
    for (char& c : digits) c = c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
  }
  if (spec.grouping != '\0') {
    if (is_one_of(spec.type, "boxX") || (spec.align == '=' && spec.fill == "0")) {
      unsupported("grouping digits in this format");
    }
    std::size_t end = std::ranges::find_if_not(digits, is_ascii_digit) - digits.begin();
    while (end > 3) digits.insert(end -= 3, 1, spec.grouping);
  }
  const double number = to_real(value);
  const bool is_negative = std::signbit(number) && !std::isnan(number);
  const std::string_view sign =
      is_negative ? "-" : std::string_view(&spec.sign, spec.sign == '-' ? 0 : 1);
  const std::size_t mark = runtime.mark();
  runtime.write(digits, tokenizers::Author::kTemplate);
  write_aligned(runtime, sign, runtime.take(mark).text(), spec.align == '\0' ? '>' : spec.align,
                spec);
}

// Reads what follows a '%' and its key.
FormatSpec take_percent_spec(std::string_view& format) {
  const std::string_view flags = format.substr(0, format.find_first_not_of("-+ 0"));
  format.remove_prefix(flags.size());
  FormatSpec spec;
  spec.width = take_format_number(format);
  if (format.starts_with('.')) {
    format.remove_prefix(1);
    spec.precision = take_format_number(format);
  }
  if (format.empty()) fail("the format is incomplete");
  spec.type = format.front();
  format.remove_prefix(1);

  spec.align = is_one_of('-', flags) ? '<' : '>';
  if (is_one_of(spec.type, "sr")) return spec;
  if (is_one_of(' ', flags)) spec.sign = ' ';
  if (is_one_of('+', flags)) spec.sign = '+';
  if (is_one_of('0', flags) && spec.align == '>') {
    spec.fill = "0";
    spec.align = '=';
  }
  return spec;
}

void write_percent_field(Runtime& runtime, Value value, FormatSpec spec) {
  if (is_one_of(spec.type, "sr")) {
    const std::size_t mark = runtime.mark();
    (spec.type == 's' ? write_str : write_repr)(runtime, value);
    value = runtime.take(mark);
    spec.type = 's';
  } else if (!is_one_of(spec.type, "diuoxXeEfFgG")) {
    refuse_format_type(value, spec.type);
  } else if (!is_number(value)) {
    refuse_type(value, "what is formatted as a number", "one");
  } else if (is_one_of(spec.type, "diu")) {
    if (value.kind() == Kind::kFloat) value = truncated_to_integer(value.as_real());
    spec.type = 'd';
  }
  write_formatted(runtime, value, spec);
}

Value take_keyed_argument(Runtime& runtime, std::string_view& format, Value arguments) {
  const std::size_t end = format.find_first_of("()", 1);
  if (end == kNowhere || format[end] != ')') unsupported("this key in a format");
  if (!arguments.is_dict()) refuse_type(arguments, "the argument of a format with keys", "a dict");
  const std::string_view key = format.substr(1, end - 1);
  const DictEntry* entry = find_entry(runtime, arguments.entries(), Value::string(key));
  if (entry == nullptr) fail("the format's key '", key, "' is missing");
  format.remove_prefix(end + 1);
  return entry->value;
}

}  // namespace

std::size_t take_format_number(std::string_view& format) {
  constexpr std::size_t kLargest = 1'000'000'000;
  std::size_t number = 0;
  for (; !format.empty() && is_ascii_digit(format.front()); format.remove_prefix(1)) {
    number = number * 10 + (format.front() - '0');
    if (number > kLargest) fail("a number in the format is too large");
  }
  return number;
}

void write_formatted(Runtime& runtime, Value value, const FormatSpec& spec) {
  if (is_number(value)) return write_number(runtime, value, spec);
  const bool suits_text = (spec.type == '\0' || spec.type == 's') && spec.sign == '-' &&
                          spec.grouping == '\0' && spec.align != '=';
  if (!value.is_string() || !suits_text) fail("the format does not suit a ", type_name(value));
  std::string_view text = value.text();
  if (spec.precision) {
    text = text.substr(
        0, position_of_index(runtime, text, static_cast<std::int64_t>(*spec.precision)));
  }
  write_aligned(runtime, "", text, spec.align == '\0' ? '<' : spec.align, spec);
}

Value format_percent(Runtime& runtime, Value format, Value arguments) {
  if (format.is_markup()) unsupported("formatting with markup");
  const bool is_tuple = arguments.kind() == Kind::kTuple;
  std::span<const Value> unused = is_tuple ? arguments.items() : std::span(&arguments, 1);
  const std::size_t mark = runtime.mark();
  std::string_view rest = format.text();
  runtime.spend_on_scanning(rest.size());
  for (std::size_t at = 0; (at = rest.find('%')) != kNowhere;) {
    runtime.write(rest.substr(0, at));
    rest.remove_prefix(at + 1);
    if (rest.starts_with('%')) {
      runtime.write('%');
      rest.remove_prefix(1);
    } else if (rest.starts_with('(')) {
      const Value value = take_keyed_argument(runtime, rest, arguments);
      write_percent_field(runtime, value, take_percent_spec(rest));
      unused = {};
    } else {
      if (unused.empty()) fail("the format needs more arguments");
      write_percent_field(runtime, unused.front(), take_percent_spec(rest));
      unused = unused.subspan(1);
    }
  }
  runtime.write(rest);
  // Python takes whatever has items for a mapping, which need not be used.
  const bool is_mapping = arguments.is_dict() || arguments.is_list() || arguments.is_undefined() ||
                          arguments.kind() == Kind::kRange;
  if (!unused.empty() && !is_mapping) fail("the format has too many arguments");
  return runtime.take(mark);
}

}  // namespace tokserve::chat

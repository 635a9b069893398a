#include <algorithm>

#include "base/utf8.hpp"
#include "chat/builtins/access.hpp"
#include "chat/python/characters.hpp"
#include "chat/python/formatting.hpp"
#include "chat/python/printing.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat {
namespace {

// Takes the first character off the text if it is one of these, or else gives '\0'.
char take_one_of(std::string_view& text, std::string_view choices) {
  if (text.empty() || choices.find(text.front()) == kNowhere) return '\0';
  const char taken = text.front();
  text.remove_prefix(1);
  return taken;
}

FormatSpec parse_format_spec(std::string_view text, bool is_for_number) {
  constexpr std::string_view kAlignments = "<>^=";
  FormatSpec spec;
  const std::size_t first = utf8::size_from_lead(text.front());
  const bool has_fill = first < text.size() && kAlignments.find(text[first]) != kNowhere;
  if (has_fill) {
    spec.fill = text.substr(0, first);
    text.remove_prefix(first);
  }
  spec.align = take_one_of(text, kAlignments);
  if (const char sign = take_one_of(text, is_for_number ? "+- " : "")) spec.sign = sign;
  if (!has_fill && take_one_of(text, "0") != '\0') {
    spec.fill = "0";
    if (spec.align == '\0' && is_for_number) spec.align = '=';
  }
  spec.width = take_format_number(text);
  spec.grouping = take_one_of(text, ",_");
  if (text.size() > 1 && is_ascii_digit(text[1]) && take_one_of(text, ".") != '\0') {
    spec.precision = take_format_number(text);
  }
  spec.type = take_one_of(text, "sdboxXeEfFgG%");
  if (!text.empty()) unsupported("this format specification");
  return spec;
}

// A number if it is all digits, and else a string.
Value field_key(std::string_view name) {
  if (name.empty()) fail("a name in the format is empty");
  if (!std::ranges::all_of(name, is_ascii_digit)) return Value::string(name);
  return count_value(take_format_number(name));
}

class FieldFormatter {
 public:
  explicit FieldFormatter(const Invocation& call) noexcept
      : runtime_(call.runtime), arguments_(call.arguments) {}

  // `field` is what stands between the braces.
  void write(std::string_view field) {
    const std::string_view name = field.substr(0, field.find_first_of("!:"));
    field.remove_prefix(name.size());
    Value value = value_of(name);
    if (take_one_of(field, "!") != '\0') {
      const char conversion = take_one_of(field, "sr");
      if (conversion == '\0') unsupported("this conversion in a format");
      const std::size_t mark = runtime_.mark();
      (conversion == 's' ? write_str : write_repr)(runtime_, value);
      value = runtime_.take(mark);
    }
    if (!field.empty() && take_one_of(field, ":") == '\0') fail("a format's field is malformed");
    if (field.empty()) return write_str(runtime_, value);
    write_formatted(runtime_, value, parse_format_spec(field, is_number(value)));
  }

 private:
  Value value_of(std::string_view name) {
    if (name.empty()) return next_argument();
    const std::string_view first = name.substr(0, name.find_first_of(".["));
    const Value key = field_key(first);
    if (key.is_integral() && first == name) is_numbered_ = true;
    Value value = argument(key);
    for (name.remove_prefix(first.size()); !name.empty();) {
      const char opening = take_one_of(name, ".[");
      const std::string_view part = name.substr(0, name.find_first_of(opening == '.' ? ".[" : "]"));
      name.remove_prefix(part.size());
      if (opening == '\0' || part.empty() || (opening == '[' && take_one_of(name, "]") == '\0')) {
        fail("a format's field is malformed");
      }
      value = opening == '.' ? get_attribute(runtime_, value, AttributeName(part))
                             : get_item(runtime_, value, field_key(part));
    }
    return value;
  }

  Value next_argument() { return argument(count_value(next_index_++)); }

  Value argument(Value key) {
    if (is_numbered_ && next_index_ > 0) fail("a format must number all its fields or none");
    if (key.is_integral() && key.as_integer() < std::ssize(arguments_.positional)) {
      return arguments_.positional[key.as_integer()];
    }
    const DictEntry* entry = find_entry(runtime_, arguments_.named, key);
    if (entry == nullptr) fail("the format needs an argument that it was not given");
    return entry->value;
  }

  Runtime& runtime_;
  CallArguments arguments_;
  std::size_t next_index_ = 0;
  bool is_numbered_ = false;
};

}  // namespace

Value format_fields(const Invocation& call) {
  if (call.self.is_markup()) unsupported("formatting with markup");
  Runtime& runtime = call.runtime;
  FieldFormatter formatter(call);
  std::string_view rest = call.self.text();
  runtime.spend(4 * rest.size());
  const std::size_t mark = runtime.mark();
  for (std::size_t at = 0; (at = rest.find_first_of("{}")) != kNowhere;) {
    runtime.write(rest.substr(0, at));
    const std::string_view brace = rest.substr(at, 1);
    rest.remove_prefix(at + 1);
    if (take_one_of(rest, brace) != '\0') {
      runtime.write(brace);
      continue;
    }
    const std::size_t end = rest.find_first_of("{}");
    if (brace == "}" || end == kNowhere) fail("a brace in the format is unmatched");
    if (rest[end] == '{') unsupported("a field within a format's field");
    formatter.write(rest.substr(0, end));
    rest.remove_prefix(end + 1);
  }
  runtime.write(rest);
  return runtime.take(mark);
}

}  // namespace tokserve::chat

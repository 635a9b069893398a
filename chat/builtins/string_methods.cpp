// The methods of str that class or rewrite a whole string.
#include <algorithm>

#include "base/utf8.hpp"
#include "chat/builtins/builtin.hpp"
#include "chat/python/characters.hpp"
#include "chat/python/printing.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat {
namespace {

template <Recasing How>
Value recase_method(const Invocation& call) {
  return recased(call.runtime, call.self, How);
}

template <Ends Which>
Value strip_method(const Invocation& call) {
  return stripped(call.runtime, call.self, call.value_or(0), Which);
}

// Markup escapes the text that is put into it.
std::string_view inserted_text(const Invocation& call, Value text) {
  return call.self.is_markup() ? escaped(call.runtime, text).text()
                               : expect_string(text, "what is put into a string");
}

template <Ends Which>
Value pad_method(const Invocation& call) {
  const std::string_view fill = inserted_text(call, call.value_or(1, Value::string(" ")));
  if (count_characters(call.runtime, fill) != 1) fail("the fill must be one character");
  return padded(call.runtime, call.self, expect_integer(call.required(0), "width"), fill, Which);
}

Value zfill_method(const Invocation& call) {
  const std::string_view text = call.self.text();
  const std::int64_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const std::int64_t width = std::max(expect_integer(call.required(0), "width"), sign);
  const Value digits =
      padded(call.runtime, Value::string(text.substr(sign)), width - sign, "0", Ends::kLeft);
  return part_of(call.self,
                 call.runtime.concatenate(Value::string(text.substr(0, sign)), digits).text());
}

Value replace_method(const Invocation& call) {
  const Value result = replaced(call.runtime, call.self.text(), call.string(0),
                                inserted_text(call, call.required(1)), call.integer_or(2, -1));
  return part_of(call.self, result.text());
}

Value join_method(const Invocation& call) {
  const std::span<const Value> items = all_items(call.runtime, call.required(0));
  call.runtime.spend(items.size());
  const std::size_t mark = call.runtime.mark();
  for (const Value& item : items) {
    if (&item != items.data()) call.runtime.write(call.self.text());
    call.runtime.write(inserted_text(call, item));
  }
  return part_of(call.self, call.runtime.take(mark).text());
}

Value removeprefix_method(const Invocation& call) {
  const std::string_view text = call.self.text();
  const std::string_view prefix = call.string(0);
  call.runtime.spend_on_copying(prefix.size());
  return part_of(call.self, text.substr(text.starts_with(prefix) ? prefix.size() : 0));
}

Value removesuffix_method(const Invocation& call) {
  const std::string_view text = call.self.text();
  const std::string_view suffix = call.string(0);
  call.runtime.spend_on_copying(suffix.size());
  return part_of(call.self,
                 text.substr(0, text.size() - (text.ends_with(suffix) ? suffix.size() : 0)));
}

// Calls holds(code, is_first) for each character, until one fails.
template <typename Holds>
bool all_characters(const Invocation& call, Holds holds) {
  const std::string_view text = call.self.text();
  for (std::size_t at = 0; at < text.size(); at += utf8::size_from_lead(text[at])) {
    call.runtime.spend(2);
    if (!holds(utf8::at(text, at).code, at == 0)) return false;
  }
  return true;
}

bool is_ascii_code(char32_t code) { return code < 0x80; }

template <auto IsInClass, bool MayBeEmpty = false>
Value class_method(const Invocation& call) {
  return Value::boolean(
      (MayBeEmpty || is_true(call.self)) &&
      all_characters(call, [](char32_t code, bool /*is_first*/) { return IsInClass(code); }));
}

template <LetterCase Wanted>
Value case_method(const Invocation& call) {
  call.runtime.spend(call.self.text().size());
  return Value::boolean(is_all_in_case(call.self.text(), Wanted));
}

Value isidentifier_method(const Invocation& call) {
  return Value::boolean(is_true(call.self) &&
                        all_characters(call, [](char32_t code, bool is_first) {
                          return is_first ? starts_identifier(code) : continues_identifier(code);
                        }));
}

Value istitle_method(const Invocation& call) {
  bool has_letter = false;
  bool is_in_word = false;
  const bool fits = all_characters(call, [&](char32_t code, bool /*is_first*/) {
    const LetterCase found = case_of(code);
    const bool was_in_word = std::exchange(is_in_word, found != LetterCase::kNone);
    has_letter |= is_in_word;
    return !is_in_word || was_in_word == (found == LetterCase::kLower);
  });
  return Value::boolean(fits && has_letter);
}

constexpr auto kByPosition = Builtin::Style::kPositional;

constexpr auto kStringMethods = std::to_array<Builtin>({
    {"capitalize", recase_method<Recasing::kCapitalize>},
    {"casefold", recase_method<Recasing::kCaseFold>},
    {"center", pad_method<Ends::kBoth>, {"width", "fillchar"}, kByPosition},
    {"format", format_fields, {}, Builtin::Style::kVariadic},
    {"isalnum", class_method<is_alphanumeric>},
    {"isalpha", class_method<is_alpha>},
    {"isascii", class_method<is_ascii_code, true>},
    {"isdecimal", class_method<is_decimal>},
    {"isdigit", class_method<is_digit>},
    {"isidentifier", isidentifier_method},
    {"islower", case_method<LetterCase::kLower>},
    {"isnumeric", class_method<is_numeric>},
    {"isprintable", class_method<is_printable, true>},
    {"isspace", class_method<is_space>},
    {"istitle", istitle_method},
    {"isupper", case_method<LetterCase::kUpper>},
    {"join", join_method, {"iterable"}, kByPosition},
    {"ljust", pad_method<Ends::kRight>, {"width", "fillchar"}, kByPosition},
    {"lower", recase_method<Recasing::kLower>},
    {"lstrip", strip_method<Ends::kLeft>, {"chars"}, kByPosition},
    {"removeprefix", removeprefix_method, {"prefix"}, kByPosition},
    {"removesuffix", removesuffix_method, {"suffix"}, kByPosition},
    {"replace", replace_method, {"old", "new", "count"}, kByPosition},
    {"rjust", pad_method<Ends::kLeft>, {"width", "fillchar"}, kByPosition},
    {"rstrip", strip_method<Ends::kRight>, {"chars"}, kByPosition},
    {"strip", strip_method<Ends::kBoth>, {"chars"}, kByPosition},
    {"swapcase", recase_method<Recasing::kSwapCase>},
    {"title", recase_method<Recasing::kTitle>},
    {"upper", recase_method<Recasing::kUpper>},
    {"zfill", zfill_method, {"width"}, kByPosition},
    {"encode"},
    {"expandtabs"},
    {"format_map"},
    {"maketrans"},
    {"translate"},
});

}  // namespace

std::span<const Builtin> string_methods() noexcept { return kStringMethods; }

}  // namespace tokserve::chat

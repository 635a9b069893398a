
#include "base/utf8.hpp"
#include "chat/builtins/access.hpp"
#include "chat/python/characters.hpp"
#include "chat/python/formatting.hpp"
#include "chat/python/printing.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat {
namespace {

Value subject_text(const Invocation& call) { return to_str(call.runtime, call.self); }

template <Recasing How>
Value recase_filter(const Invocation& call) {
  return recased(call.runtime, subject_text(call), How);
}

// Unlike str.title(), it starts a word only after whitespace, a hyphen or an opening bracket.
Value title_filter(const Invocation& call) {
  const auto parts_words = [](char32_t code) {
    return is_space(code) || std::u32string_view(U"-({[<").find(code) != kNowhere;
  };
  const std::string_view text = subject_text(call).text();
  const std::size_t mark = call.runtime.mark();
  for (std::size_t begin = 0; begin < text.size();) {
    const utf8::Char first = utf8::at(text, begin);
    const std::size_t rest = begin + first.size;
    std::size_t end = rest;
    while (!parts_words(first.code) && end < text.size() &&
           !parts_words(utf8::at(text, end).code)) {
      end += utf8::size_from_lead(text[end]);
    }
    write_recased(call.runtime, text.substr(begin, first.size), Recasing::kUpper);
    write_recased(call.runtime, text.substr(rest, end - rest), Recasing::kLower);
    begin = end;
  }
  return call.runtime.take(mark);
}

Value trim_filter(const Invocation& call) {
  return stripped(call.runtime, subject_text(call), call.value_or(0), Ends::kBoth);
}

Value center_filter(const Invocation& call) {
  return padded(call.runtime, subject_text(call), call.integer_or(0, 80), " ", Ends::kBoth);
}

Value replace_filter(const Invocation& call) {
  Runtime& runtime = call.runtime;
  return replaced(runtime, subject_text(call).text(), to_str(runtime, call.required(0)).text(),
                  to_str(runtime, call.required(1)).text(),
                  call.value_or(2).is_none() ? -1 : call.integer_or(2, -1));
}

Value indent_filter(const Invocation& call) {
  Runtime& runtime = call.runtime;
  Value indent = call.value_or(0, Value::integer(4));
  if (!indent.is_string())
    indent = calculate(runtime, Operator::kMultiply, Value::string(" "), indent);
  if (indent.is_markup()) unsupported("indenting with markup");
  const Value whole = Value::string(expect_string(call.self, "what is indented"));
  std::string_view text = runtime.concatenate(whole, Value::string("\n")).text();
  runtime.spend_on_scanning(text.size());

  const bool indents_blank_lines = call.flag(2);
  const std::size_t mark = runtime.mark();
  if (call.flag(1)) runtime.write(indent.text());
  runtime.write(take_line(text, /*keeps_end=*/false));
  while (!text.empty()) {
    const std::string_view line = take_line(text, /*keeps_end=*/false);
    runtime.write('\n');
    if (indents_blank_lines || !line.empty()) runtime.write(indent.text());
    runtime.write(line);
  }
  return runtime.take(mark).with_markup(call.self.is_markup());
}

Value truncate_filter(const Invocation& call) {
  Runtime& runtime = call.runtime;
  const std::int64_t length = call.integer_or(0, 255);
  const Value end = call.value_or(2, Value::string("..."));
  const auto end_length =
      static_cast<std::int64_t>(count_characters(runtime, expect_string(end, "end")));
  const std::int64_t leeway = call.value_or(3).is_none() ? 5 : call.integer_or(3, 0);
  if (length < end_length || leeway < 0) fail("'truncate' has no room");
  const std::optional<std::size_t> size = length_of(runtime, call.self);
  if (size && static_cast<std::int64_t>(*size) - length <= leeway) return call.self;

  std::string_view text = expect_string(call.self, "what is truncated");
  text = text.substr(0, position_of_index(runtime, text, length - end_length));
  if (!call.flag(1)) text = text.substr(0, find_last(runtime, text, " "));
  return calculate(runtime, Operator::kAdd, part_of(call.self, text), end);
}

Value wordcount_filter(const Invocation& call) {
  const std::string_view text = subject_text(call).text();
  call.runtime.spend(text.size());
  std::size_t count = 0;
  bool is_in_word = false;
  for (std::size_t at = 0; at < text.size(); at += utf8::size_from_lead(text[at])) {
    const bool was_in_word = is_in_word;
    is_in_word = text[at] == '_' || is_alphanumeric(utf8::at(text, at).code);
    if (is_in_word && !was_in_word) ++count;
  }
  return count_value(count);
}

Value format_filter(const Invocation& call) {
  const auto& [positional, named] = call.arguments;
  if (!positional.empty() && !named.empty())
    fail("'format' takes arguments by position or by name");
  return format_percent(call.runtime, subject_text(call),
                        named.empty() ? Value::list(positional, Kind::kTuple) : Value::dict(named));
}

Value join_filter(const Invocation& call) {
  Runtime& runtime = call.runtime;
  const std::string_view separator = to_str(runtime, call.value_or(0, Value())).text();
  const AttributePath path(runtime, call.value_or(1));
  const std::size_t mark = runtime.mark();
  ItemCursor cursor(call.self);
  std::string_view before;
  for (Value item; cursor.next(runtime, item); before = separator) {
    runtime.write(before);
    write_str(runtime, path.of(runtime, item));
  }
  return runtime.take(mark);
}

Value escape_filter(const Invocation& call) { return escaped(call.runtime, call.self); }
Value safe_filter(const Invocation& call) { return subject_text(call).with_markup(true); }
Value forceescape_filter(const Invocation& call) {
  return escaped(call.runtime, call.self.with_markup(false));
}

constexpr auto kTextFilters = std::to_array<Builtin>({
    {"capitalize", recase_filter<Recasing::kCapitalize>},
    {"center", center_filter, {"width"}},
    {"e", escape_filter},
    {"escape", escape_filter},
    {"forceescape", forceescape_filter},
    {"format", format_filter, {}, Builtin::Style::kVariadic},
    {"indent", indent_filter, {"width", "first", "blank"}},
    {"join", join_filter, {"d", "attribute"}},
    {"lower", recase_filter<Recasing::kLower>},
    {"replace", replace_filter, {"old", "new", "count"}},
    {"safe", safe_filter},
    {"string", subject_text},
    {"title", title_filter},
    {"trim", trim_filter, {"chars"}},
    {"truncate", truncate_filter, {"length", "killwords", "end", "leeway"}},
    {"upper", recase_filter<Recasing::kUpper>},
    {"wordcount", wordcount_filter},
    {"filesizeformat"},
    {"pprint"},
    {"striptags"},
    {"urlencode"},
    {"urlize"},
    {"wordwrap"},
    {"xmlattr"},
});

}  // namespace

std::span<const Builtin> text_filters() noexcept { return kTextFilters; }

}  // namespace tokserve::chat

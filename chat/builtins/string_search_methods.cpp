// The methods of str that look for parts of it.
#include <algorithm>

#include "base/utf8.hpp"
#include "chat/builtins/access.hpp"
#include "chat/python/characters.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat {
namespace {

// The text between the arguments `start` and `end`, or nothing if it would start after its end.
std::optional<std::string_view> searched_text(const Invocation& call) {
  const std::string_view text = call.self.text();
  if (call.given(1) == nullptr) return text;
  const Value start = call.value_or(1);
  const Value none = Value::none();
  const std::size_t begin =
      text.size() - get_slice(call.runtime, call.self, start, none, none).text().size();
  const std::size_t end =
      get_slice(call.runtime, call.self, none, call.value_or(2), none).text().size();
  const bool is_past_end = start.is_integral() && start.as_integer() > 0 &&
                           position_of_index(call.runtime, text, start.as_integer()) == kNowhere;
  if (is_past_end || begin > end) return std::nullopt;
  return text.substr(begin, end - begin);
}

template <bool AtStart>
Value affix_method(const Invocation& call) {
  const Value given = call.required(0);
  const std::optional<std::string_view> text = searched_text(call);
  for (const Value item : given.kind() == Kind::kTuple ? given.items() : std::span(&given, 1)) {
    const std::string_view affix = expect_string(item, "a prefix or suffix");
    call.runtime.spend_on_copying(affix.size());
    if (text && (AtStart ? text->starts_with(affix) : text->ends_with(affix))) {
      return Value::boolean(true);
    }
  }
  return Value::boolean(false);
}

template <auto Find, bool MustFind>
Value find_method(const Invocation& call) {
  const std::string_view part = call.string(0);
  const std::optional<std::string_view> text = searched_text(call);
  const std::size_t at = text ? Find(call.runtime, *text, part) : kNowhere;
  if (at == kNowhere) {
    if (MustFind) fail("the substring was not found");
    return Value::integer(-1);
  }
  const std::string_view whole = call.self.text();
  return count_value(
      count_characters(call.runtime, whole.substr(0, text->data() - whole.data() + at)));
}

Value count_method(const Invocation& call) {
  const std::string_view part = call.string(0);
  std::optional<std::string_view> text = searched_text(call);
  if (!text) return count_value(0);
  if (part.empty()) return count_value(count_characters(call.runtime, *text) + 1);
  std::size_t count = 0;
  for (std::size_t at = 0; (at = find_first(call.runtime, *text, part)) != kNowhere; ++count) {
    text->remove_prefix(at + part.size());
  }
  return count_value(count);
}

std::string_view separator_argument(const Invocation& call) {
  const std::string_view separator = call.string(0);
  if (separator.empty()) fail("the separator is empty");
  return separator;
}

template <bool FromEnd>
Value partition_method(const Invocation& call) {
  const std::string_view text = call.self.text();
  const std::string_view separator = separator_argument(call);
  std::size_t begin = (FromEnd ? find_last : find_first)(call.runtime, text, separator);
  const std::size_t size = begin == kNowhere ? 0 : separator.size();
  if (begin == kNowhere) begin = FromEnd ? 0 : text.size();
  const std::array parts = {part_of(call.self, text.substr(0, begin)),
                            part_of(call.self, text.substr(begin, size)),
                            part_of(call.self, text.substr(begin + size))};
  return call.runtime.arena().list(parts, Kind::kTuple);
}

// Where the first or last whitespace character is, and its size.
std::pair<std::size_t, std::size_t> find_space(std::string_view text, bool from_end) {
  for (std::size_t passed = 0; passed < text.size();) {
    const utf8::Char next =
        from_end ? utf8::before(text, text.size() - passed) : utf8::at(text, passed);
    if (is_space(next.code))
      return {from_end ? text.size() - passed - next.size : passed, next.size};
    passed += next.size;
  }
  return {kNowhere, 0};
}

Value split_text(const Invocation& call, bool from_end) {
  Runtime& runtime = call.runtime;
  const bool is_at_spaces = call.value_or(0).is_none();
  const std::string_view separator = is_at_spaces ? "" : separator_argument(call);
  std::string_view rest = call.self.text();
  if (is_at_spaces) runtime.spend_on_scanning(rest.size());
  const auto find_cut = [&] {
    if (is_at_spaces) return find_space(rest, from_end);
    return std::pair((from_end ? find_last : find_first)(runtime, rest, separator),
                     separator.size());
  };

  ArenaVector<Value> parts;
  for (auto cuts_left = static_cast<std::uint64_t>(call.integer_or(1, -1));; --cuts_left) {
    if (is_at_spaces) rest = from_end ? without_trailing_space(rest) : without_leading_space(rest);
    if (cuts_left == 0) break;
    const auto [at, size] = find_cut();
    if (at == kNowhere) break;
    const std::string_view before = rest.substr(0, at);
    const std::string_view after = rest.substr(at + size);
    parts.push_back(runtime, part_of(call.self, from_end ? after : before));
    rest = from_end ? before : after;
  }
  if (!is_at_spaces || !rest.empty()) parts.push_back(runtime, part_of(call.self, rest));
  if (from_end) std::ranges::reverse(parts.all());
  return Value::list(parts.all());
}

Value split_method(const Invocation& call) { return split_text(call, /*from_end=*/false); }
Value rsplit_method(const Invocation& call) { return split_text(call, /*from_end=*/true); }

Value splitlines_method(const Invocation& call) {
  const bool keeps_ends = call.integer_or(0, 0) != 0;
  std::string_view rest = call.self.text();
  call.runtime.spend_on_scanning(rest.size());
  ArenaVector<Value> lines;
  while (!rest.empty())
    lines.push_back(call.runtime, part_of(call.self, take_line(rest, keeps_ends)));
  return Value::list(lines.all());
}

constexpr Builtin searching(std::string_view name, Value (*function)(const Invocation&)) {
  return {name, function, {"sub", "start", "end"}, Builtin::Style::kPositional};
}

constexpr auto kSearchMethods = std::to_array<Builtin>({
    searching("count", count_method),
    searching("endswith", affix_method<false>),
    searching("find", find_method<find_first, false>),
    searching("index", find_method<find_first, true>),
    searching("rfind", find_method<find_last, false>),
    searching("rindex", find_method<find_last, true>),
    searching("startswith", affix_method<true>),
    {"partition", partition_method<false>, {"sep"}, Builtin::Style::kPositional},
    {"rpartition", partition_method<true>, {"sep"}, Builtin::Style::kPositional},
    {"rsplit", rsplit_method, {"sep", "maxsplit"}},
    {"split", split_method, {"sep", "maxsplit"}},
    {"splitlines", splitlines_method, {"keepends"}},
});

}  // namespace

std::span<const Builtin> string_search_methods() noexcept { return kSearchMethods; }

}  // namespace tokserve::chat

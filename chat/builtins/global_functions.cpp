#include <chrono>
#include <ctime>
#include <string>

#include "base/utf8.hpp"
#include "chat/builtins/builtin.hpp"
#include "chat/python/printing.hpp"

namespace tokserve::chat {
namespace {

Value range_function(const Invocation& call) {
  constexpr std::size_t kLongestRange = 100'000;  // As in Jinja's sandbox.
  const std::int64_t first = expect_integer(call.required(0), "a range's bound");
  const IntegerRange range = call.given(1) == nullptr
                                 ? make_range(0, first, 1)
                                 : make_range(first, call.integer_or(1, 0), call.integer_or(2, 1));
  if (range.size > kLongestRange) fail("a range is longer than ", std::to_string(kLongestRange));
  return Value::object(Kind::kRange, call.runtime.arena().make<IntegerRange>(range));
}

// What dict() makes of the arguments.
ArenaVector<DictEntry> entries_of_arguments(const Invocation& call) {
  Runtime& runtime = call.runtime;
  ArenaVector<DictEntry> entries;
  if (call.arguments.positional.size() > 1)
    fail("'", call.builtin.name, "' takes one dict at most");
  for (const Value source : call.arguments.positional) {
    expect_defined(source);
    if (source.is_dict()) {
      for (const DictEntry& entry : source.entries()) entries.push_back(runtime, entry);
      continue;
    }
    for (const Value item : all_items(runtime, source)) {
      const std::span<const Value> pair = all_items(runtime, item);
      if (pair.size() != 2) fail("a dict is made of pairs");
      set_entry(runtime, entries, pair[0], pair[1]);
    }
  }
  for (const auto& [key, value] : call.arguments.named) set_entry(runtime, entries, key, value);
  return entries;
}

Value dict_function(const Invocation& call) {
  return Value::dict(entries_of_arguments(call).all());
}

Value namespace_function(const Invocation& call) {
  return Value::object(Kind::kNamespace,
                       call.runtime.arena().make<NamespaceObject>(entries_of_arguments(call)));
}

Value cycler_function(const Invocation& call) {
  const auto& [positional, named] = call.arguments;
  if (positional.empty() || !named.empty()) fail("'cycler' needs items, by position");
  Arena& arena = call.runtime.arena();
  return Value::object(Kind::kCycler, arena.make<CyclerObject>(arena.list(positional).items()));
}

Value joiner_function(const Invocation& call) {
  return Value::object(Kind::kJoiner, call.runtime.arena().make<JoinerObject>(
                                          call.value_or(0, Value::string(", "))));
}

Value raise_function(const Invocation& call) {
  fail(to_str(call.runtime, call.required(0)).text());
}

// Python fills in microseconds itself, and a time without a zone has no name or offset.
std::string for_strftime(std::string_view format, std::int64_t microseconds) {
  std::string prepared;
  for (std::size_t at = 0; at < format.size(); ++at) {
    const std::string_view code = format.substr(at, format[at] == '%' ? 2 : 1);
    if (code == "%f") {
      prepared += std::to_string(1'000'000 + microseconds).substr(1);
    } else if (code != "%z" && code != "%Z") {
      prepared += code;
    }
    at += code.size() - 1;
  }
  return prepared;
}

Value strftime_function(const Invocation& call) {
  constexpr std::size_t kLongestText = 4096;
  using std::chrono::system_clock;
  const system_clock::time_point now = system_clock::now();
  const std::time_t seconds = system_clock::to_time_t(now);
  std::tm local{};
  localtime_r(&seconds, &local);
  call.runtime.spend(kLongestText / 16 + call.string(0).size());
  const auto fraction = (now - system_clock::from_time_t(seconds)) / std::chrono::microseconds{1};
  // With one more character, an empty result can only mean that there was no room.
  const std::string format = " " + for_strftime(call.string(0), fraction);
  std::string text(kLongestText, '\0');
  text.resize(std::strftime(text.data(), text.size(), format.c_str(), &local));
  if (text.empty() || !utf8::is_valid(text)) unsupported("this format of 'strftime_now'");
  // The result counts as written by the least trusted author of the format.
  Runtime& runtime = call.runtime;
  const std::size_t mark = runtime.mark();
  runtime.write(" ", tokenizers::Author::kTemplate);
  runtime.write(call.string(0));
  const tokenizers::Author author = std::ranges::max(runtime.written_since(mark).authors);
  runtime.drop(mark);
  runtime.write(std::string_view(text).substr(1), author);
  return runtime.take(mark);
}

constexpr auto kGlobalFunctions = std::to_array<Builtin>({
    {"cycler", cycler_function, {}, Builtin::Style::kVariadic},
    {"dict", dict_function, {}, Builtin::Style::kVariadic},
    {"joiner", joiner_function, {"sep"}},
    {"namespace", namespace_function, {}, Builtin::Style::kVariadic},
    {"raise_exception", raise_function, {"message"}},
    {"range", range_function, {"start", "stop", "step"}, Builtin::Style::kPositional},
    {"strftime_now", strftime_function, {"format"}},
    {"lipsum"},
});

}  // namespace

std::span<const Builtin> global_functions() noexcept { return kGlobalFunctions; }

}  // namespace tokserve::chat

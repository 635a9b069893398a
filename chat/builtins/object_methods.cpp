#include <algorithm>

#include "chat/builtins/builtin.hpp"

namespace tokserve::chat {
namespace {

constexpr Builtin mutating(std::string_view name) {
  return {name, nullptr, {}, Builtin::Style::kMutating};
}

// Nothing can change a value, so it is its own copy.
Value copy_method(const Invocation& call) { return call.self; }

Value list_count(const Invocation& call) {
  const Value wanted = call.required(0);
  return count_value(std::ranges::count_if(
      call.self.items(), [&](Value item) { return equals(call.runtime, item, wanted); }));
}

Value list_index(const Invocation& call) {
  const auto size = std::ssize(call.self.items());
  const auto bound = [size](std::int64_t index) {
    return std::clamp<std::int64_t>(index < 0 ? index + size : index, 0, size);
  };
  const Value wanted = call.required(0);
  const std::int64_t end = bound(call.integer_or(2, size));
  for (std::int64_t index = bound(call.integer_or(1, 0)); index < end; ++index) {
    if (equals(call.runtime, call.self.items()[index], wanted)) return Value::integer(index);
  }
  fail("the value is not in the list");
}

Value dict_get(const Invocation& call) {
  expect_hashable(call.runtime, call.required(0));
  const DictEntry* entry = find_entry(call.runtime, call.self.entries(), call.required(0));
  return entry != nullptr ? entry->value : call.value_or(1);
}

template <Kind View>
Value dict_view(const Invocation& call) {
  return view_of(call.runtime, call.self, View);
}

Value dict_fromkeys(const Invocation& call) {
  ArenaVector<DictEntry> entries;
  for (const Value key : all_items(call.runtime, call.required(0))) {
    set_entry(call.runtime, entries, key, call.value_or(1));
  }
  return Value::dict(entries.all());
}

Value loop_cycle(const Invocation& call) {
  const auto& [items, named] = call.arguments;
  if (items.empty() || !named.empty()) fail("'cycle' needs items, by position");
  return items[(call.self.as<LoopState>().index() - 1) % items.size()];
}

Value loop_changed(const Invocation& call) {
  if (!call.arguments.named.empty()) fail("'changed' takes its arguments by position");
  Value& last = call.self.as<LoopState>().last_change;
  const Value given = call.runtime.arena().list(call.arguments.positional);
  return Value::boolean(!equals(call.runtime, std::exchange(last, given), given));
}

Value cycler_next(const Invocation& call) {
  auto& [items, position] = call.self.as<CyclerObject>();
  return items[std::exchange(position, (position + 1) % items.size())];
}

Value cycler_reset(const Invocation& call) {
  call.self.as<CyclerObject>().position = 0;
  return Value::none();
}

constexpr auto kListMethods = std::to_array<Builtin>({
    {"copy", copy_method},
    {"count", list_count, {"value"}, Builtin::Style::kPositional},
    {"index", list_index, {"value", "start", "stop"}, Builtin::Style::kPositional},
    mutating("append"),
    mutating("clear"),
    mutating("extend"),
    mutating("insert"),
    mutating("pop"),
    mutating("remove"),
    mutating("reverse"),
    mutating("sort"),
});

constexpr auto kDictMethods = std::to_array<Builtin>({
    {"copy", copy_method},
    {"fromkeys", dict_fromkeys, {"iterable", "value"}, Builtin::Style::kPositional},
    {"get", dict_get, {"key", "default"}, Builtin::Style::kPositional},
    {"items", dict_view<Kind::kItems>},
    {"keys", dict_view<Kind::kKeys>},
    {"values", dict_view<Kind::kValues>},
    mutating("clear"),
    mutating("pop"),
    mutating("popitem"),
    mutating("setdefault"),
    mutating("update"),
});

constexpr auto kLoopMethods = std::to_array<Builtin>({
    {"changed", loop_changed, {}, Builtin::Style::kVariadic},
    {"cycle", loop_cycle, {}, Builtin::Style::kVariadic},
});

constexpr auto kCyclerMethods = std::to_array<Builtin>({
    {"next", cycler_next},
    {"reset", cycler_reset},
});

}  // namespace

std::span<const Builtin> list_methods() noexcept { return kListMethods; }
std::span<const Builtin> dict_methods() noexcept { return kDictMethods; }
std::span<const Builtin> loop_methods() noexcept { return kLoopMethods; }
std::span<const Builtin> cycler_methods() noexcept { return kCyclerMethods; }

}  // namespace tokserve::chat

#include "chat/builtins/access.hpp"
#include "chat/python/sorting.hpp"

namespace tokserve::chat {
namespace {

Value length_filter(const Invocation& call) {
  const std::optional<std::size_t> length = length_of(call.runtime, call.self);
  if (!length) fail("a ", type_name(call.self), " has no length");
  return count_value(*length);
}

Value list_filter(const Invocation& call) {
  return Value::list(all_items(call.runtime, call.self));
}

Value first_filter(const Invocation& call) {
  Value item;
  return ItemCursor(call.self).next(call.runtime, item) ? item : Value::undefined("first");
}

Value last_filter(const Invocation& call) {
  if (call.self.is_string()) return get_item(call.runtime, call.self, Value::integer(-1));
  if (call.self.kind() == Kind::kGenerator) fail("a generator cannot be read from its end");
  const std::span<const Value> items = all_items(call.runtime, call.self);
  return items.empty() ? Value::undefined("last") : items.back();
}

Value reverse_filter(const Invocation& call) {
  const auto reversed = [&call](Value sequence) {
    return get_slice(call.runtime, sequence, Value::none(), Value::none(), Value::integer(-1));
  };
  if (call.self.is_string()) return reversed(call.self);
  std::span<const Value> items = all_items(call.runtime, call.self);
  if (call.self.kind() == Kind::kGenerator) return reversed(Value::list(items));
  return make_generator(call.runtime, [items](Runtime& /*runtime*/, Value& item) mutable {
    if (items.empty()) return false;
    item = items.back();
    items = items.first(items.size() - 1);
    return true;
  });
}

template <typename KeyOf>
Value sorted_by(Runtime& runtime, std::span<const Value> items, bool is_reversed, KeyOf key_of) {
  runtime.spend(items.size());
  const std::span<DictEntry> keyed = runtime.arena().allocate<DictEntry>(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) keyed[i] = {key_of(items[i]), items[i]};
  const Value sorted = Value::dict(sorted_by_key(runtime, keyed, is_reversed));
  return Value::list(view_of(runtime, sorted, Kind::kValues).items());
}

Value sort_filter(const Invocation& call) {
  Runtime& runtime = call.runtime;
  ArenaVector<AttributePath> paths;
  if (const Value attribute = call.value_or(2); attribute.is_string()) {
    const std::string_view names = attribute.text();
    for (std::size_t begin = 0; begin <= names.size();) {
      const std::string_view name = names.substr(begin, names.find(',', begin) - begin);
      paths.push_back(runtime, AttributePath(runtime, Value::string(name)));
      begin += name.size() + 1;
    }
  } else {
    paths.push_back(runtime, AttributePath(runtime, attribute));
  }
  const bool is_reversed = call.integer_or(0, 0) != 0;
  return sorted_by(runtime, all_items(runtime, call.self), is_reversed, [&](Value item) {
    const std::span<Value> keys = runtime.arena().allocate<Value>(paths.all().size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      keys[i] = comparison_key(runtime, paths.all()[i].of(runtime, item), call.flag(1));
    }
    return Value::list(keys);
  });
}

Value dictsort_filter(const Invocation& call) {
  Runtime& runtime = call.runtime;
  const std::string_view by = call.given(1) != nullptr ? call.string(1) : "key";
  if (by != "key" && by != "value") fail("'dictsort' sorts by key or by value");
  if (!call.self.is_dict()) refuse_type(call.self, "what 'dictsort' sorts", "a dict");
  const std::span<const Value> pairs = view_of(runtime, call.self, Kind::kItems).items();
  return sorted_by(runtime, pairs, call.integer_or(2, 0) != 0, [&](Value pair) {
    return comparison_key(runtime, pair.items()[by == "key" ? 0 : 1], call.flag(0));
  });
}

template <Operator Beats>
Value extreme_filter(const Invocation& call) {
  Runtime& runtime = call.runtime;
  const AttributePath path(runtime, call.value_or(1));
  std::optional<DictEntry> best;
  ItemCursor cursor(call.self);
  for (Value item; cursor.next(runtime, item);) {
    const Value key = comparison_key(runtime, path.of(runtime, item), call.flag(0));
    if (!best || compare(runtime, Beats, key, best->key)) best = {key, item};
  }
  return best ? best->value : Value::undefined(call.builtin.name);
}

Value sum_filter(const Invocation& call) {
  Runtime& runtime = call.runtime;
  const AttributePath path(runtime, call.value_or(0));
  Value total = call.value_or(1, Value::integer(0));
  if (total.is_string()) fail("'sum' cannot add strings");
  ItemCursor cursor(call.self);
  for (Value item; cursor.next(runtime, item);) {
    total = calculate(runtime, Operator::kAdd, total, path.of(runtime, item));
  }
  return total;
}

constexpr auto kSequenceFilters = std::to_array<Builtin>({
    {"count", length_filter},
    {"dictsort", dictsort_filter, {"case_sensitive", "by", "reverse"}},
    {"first", first_filter},
    {"last", last_filter},
    {"length", length_filter},
    {"list", list_filter},
    {"max", extreme_filter<Operator::kGreater>, {"case_sensitive", "attribute"}},
    {"min", extreme_filter<Operator::kLess>, {"case_sensitive", "attribute"}},
    {"reverse", reverse_filter},
    {"sort", sort_filter, {"reverse", "case_sensitive", "attribute"}},
    {"sum", sum_filter, {"attribute", "start"}},
    {"groupby"},
    {"random"},
});

}  // namespace

std::span<const Builtin> sequence_filters() noexcept { return kSequenceFilters; }

}  // namespace tokserve::chat

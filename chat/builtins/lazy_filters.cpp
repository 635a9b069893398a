// The filters that give a generator. Templates can tell: one is true even when it is empty, has no
// length, and is used up by reading it.
#include <algorithm>

#include "chat/builtins/access.hpp"

namespace tokserve::chat {
namespace {

// The filter or test that an argument names, with the arguments after it.
class NamedBuiltin {
 public:
  NamedBuiltin(const Invocation& call, std::size_t index, bool is_test)
      : name_(call.arguments.positional[index]) {
    constexpr std::size_t kStepsOfFindingIt = 16;
    Arena& arena = call.runtime.arena();
    call.runtime.spend(kStepsOfFindingIt);
    arguments_ = {arena.list(call.arguments.positional.subspan(index + 1)).items(),
                  arena.dict(call.arguments.named).entries()};
    if (!name_.is_string()) return;
    builtin_ = is_test ? find_builtin(jinja_tests(), name_.text()) : find_filter(name_.text());
  }

  [[nodiscard]] Value apply(Runtime& runtime, Value item) const {
    if (builtin_ == nullptr) {
      fail("there is no filter or test named '", expect_string(name_, "a filter's name"), "'");
    }
    return invoke(runtime, *builtin_, item, arguments_);
  }

 private:
  Value name_;
  const Builtin* builtin_ = nullptr;
  CallArguments arguments_;
};

// To these filters whatever is false, such as none, is empty.
ItemCursor items_if_true(Value value) { return ItemCursor(is_true(value) ? value : Value()); }

Value map_attribute(const Invocation& call) {
  const Value named = Value::dict(call.arguments.named);
  const bool has_default = call.given(1) != nullptr;
  if (call.given(0) == nullptr || named.entries().size() != (has_default ? 2U : 1U)) {
    fail("'map' needs a filter's name, or an attribute and at most a default");
  }
  return make_generator(
      call.runtime,
      [cursor = items_if_true(call.self), path = AttributePath(call.runtime, call.required(0)),
       fallback = call.value_or(1)](Runtime& runtime, Value& item) mutable {
        if (!cursor.next(runtime, item)) return false;
        item = path.of(runtime, item, fallback);
        return true;
      });
}

Value map_filter(const Invocation& call) {
  if (call.arguments.positional.empty()) return map_attribute(call);
  return make_generator(call.runtime, [cursor = items_if_true(call.self),
                                       filter = NamedBuiltin(call, 0, /*is_test=*/false)](
                                          Runtime& runtime, Value& item) mutable {
    if (!cursor.next(runtime, item)) return false;
    item = filter.apply(runtime, item);
    return true;
  });
}

Value select_items(const Invocation& call, bool has_attribute, bool wanted) {
  const std::size_t test_index = has_attribute ? 1 : 0;
  const AttributePath path(call.runtime, has_attribute ? call.required(0) : Value::none());
  if (call.arguments.positional.size() < test_index) fail("the attribute cannot be given by name");
  std::optional<NamedBuiltin> test;
  if (call.arguments.positional.size() > test_index) test.emplace(call, test_index, true);
  return make_generator(call.runtime, [cursor = items_if_true(call.self), path, test, wanted](
                                          Runtime& runtime, Value& item) mutable {
    while (cursor.next(runtime, item)) {
      const Value tested = path.of(runtime, item);
      if (is_true(test ? test->apply(runtime, tested) : tested) == wanted) return true;
    }
    return false;
  });
}

template <bool HasAttribute, bool Wanted>
Value select_filter(const Invocation& call) {
  return select_items(call, HasAttribute, Wanted);
}

Value items_filter(const Invocation& call) {
  return make_generator(call.runtime, [dict = call.self, index = std::size_t{0}](
                                          Runtime& runtime, Value& item) mutable {
    if (dict.is_undefined()) return false;
    if (!dict.is_dict()) refuse_type(dict, "what 'items' reads", "a dict");
    if (index == dict.entries().size()) return false;
    const DictEntry& entry = dict.entries()[index++];
    item = make_pair(runtime, entry.key, entry.value);
    return true;
  });
}

Value unique_filter(const Invocation& call) {
  return make_generator(
      call.runtime,
      [cursor = ItemCursor(call.self), path = AttributePath(call.runtime, call.value_or(1)),
       is_case_sensitive = call.flag(0),
       seen = ArenaVector<DictEntry>()](Runtime& runtime, Value& item) mutable {
        while (cursor.next(runtime, item)) {
          const std::size_t before = seen.all().size();
          const Value key = comparison_key(runtime, path.of(runtime, item), is_case_sensitive);
          set_entry(runtime, seen, key, item);
          if (seen.all().size() > before) return true;
        }
        return false;
      });
}

Value batch_filter(const Invocation& call) {
  const std::int64_t size = expect_integer(call.required(0), "linecount");
  if (size <= 0) unsupported("a batch of no items");
  const auto next_batch = [cursor = ItemCursor(call.self), size, fill = call.value_or(1),
                           ahead = std::optional<Value>()](Runtime& runtime, Value& item) mutable {
    ArenaVector<Value> batch;
    if (ahead) batch.push_back(runtime, *ahead);
    ahead.reset();
    while (!ahead && cursor.next(runtime, item)) {
      if (std::ssize(batch.all()) == size) {
        ahead = item;
      } else {
        batch.push_back(runtime, item);
      }
    }
    if (batch.all().empty()) return false;
    while (!fill.is_none() && std::ssize(batch.all()) < size) batch.push_back(runtime, fill);
    item = Value::list(batch.all());
    return true;
  };
  return make_generator(call.runtime, next_batch);
}

Value slice_filter(const Invocation& call) {
  const std::int64_t count = expect_integer(call.required(0), "slices");
  if (count <= 0) unsupported("slicing into no parts");
  return make_generator(call.runtime, [source = call.self, parts = static_cast<std::size_t>(count),
                                       fill = call.value_or(1), part = std::size_t{0}](
                                          Runtime& runtime, Value& item) mutable {
    if (part == parts) return false;
    source = Value::list(all_items(runtime, source));
    const std::size_t size = source.items().size() / parts;
    const std::size_t longer_parts = source.items().size() % parts;
    const bool is_longer = part < longer_parts;
    item = Value::list(source.items().subspan(part * size + std::min(part, longer_parts),
                                              size + (is_longer ? 1 : 0)));
    if (!is_longer && !fill.is_none()) {
      item = runtime.concatenate(item, runtime.arena().list({&fill, 1}));
    }
    ++part;
    return true;
  });
}

constexpr auto kLazyFilters = std::to_array<Builtin>({
    {"batch", batch_filter, {"linecount", "fill_with"}},
    {"items", items_filter},
    {"map", map_filter, {"attribute", "default"}, Builtin::Style::kVariadic},
    {"reject", select_filter<false, false>, {}, Builtin::Style::kVariadic},
    {"rejectattr", select_filter<true, false>, {"attribute"}, Builtin::Style::kVariadic},
    {"select", select_filter<false, true>, {}, Builtin::Style::kVariadic},
    {"selectattr", select_filter<true, true>, {"attribute"}, Builtin::Style::kVariadic},
    {"slice", slice_filter, {"slices", "fill_with"}},
    {"unique", unique_filter, {"case_sensitive", "attribute"}},
});

}  // namespace

std::span<const Builtin> lazy_filters() noexcept { return kLazyFilters; }

}  // namespace tokserve::chat

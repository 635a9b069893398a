#include "chat/python/objects.hpp"

#include <algorithm>
#include <array>

#include "base/utf8.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat {
namespace {

bool resume_generator(Generator& generator, Runtime& runtime, Value& item) {
  constexpr std::size_t kLevelsOfAGenerator = 16;
  if (generator.is_finished) return false;
  if (generator.is_running) fail("a generator is already running");
  const Runtime::DepthGuard depth(runtime, kLevelsOfAGenerator);
  generator.is_running = true;
  generator.is_finished = !generator.produce(generator, runtime, item);
  generator.is_running = false;
  return !generator.is_finished;
}

}  // namespace

std::string_view type_name(Value value) noexcept {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"Undefined",  "NoneType", "bool",      "int",       "float",       "int",
       "str",        "list",     "dict",      "tuple",     "dict_keys",   "dict_values",
       "dict_items", "range",    "generator", "Namespace", "LoopContext", "Cycler",
       "Joiner",     "Macro",    "function",  "method"});
  static_assert(kNames.size() == static_cast<std::size_t>(Kind::kMethod) + 1);
  return kNames[static_cast<std::size_t>(value.kind())];
}

void expect_defined(Value value) {
  if (!value.is_undefined()) return;
  if (value.text().empty()) fail("a value is undefined");
  fail("'", value.text(), "' is undefined");
}

void refuse_type(Value value, std::string_view what, std::string_view expected) {
  expect_defined(value);
  if (value.kind() == Kind::kBigInteger) unsupported("an integer past 64 bits as ", what);
  fail(what, " must be ", expected, ", not ", type_name(value));
}

std::string_view expect_string(Value value, std::string_view what) {
  if (!value.is_string()) refuse_type(value, what, "a string");
  return value.text();
}

std::int64_t expect_integer(Value value, std::string_view what) {
  if (!value.is_integral()) refuse_type(value, what, "an integer");
  return value.as_integer();
}

IntegerRange make_range(std::int64_t start, std::int64_t stop, std::int64_t step) {
  constexpr std::int64_t kLargest = std::int64_t{1} << 61U;  // So that no sum overflows.
  if (step == 0) fail("a step cannot be zero");
  if (std::min({start, stop, step}) < -kLargest || std::max({start, stop, step}) > kLargest) {
    unsupported("a range or a step past 61 bits");
  }
  const std::int64_t size = (stop - start + step - (step > 0 ? 1 : -1)) / step;
  return {start, stop, step, static_cast<std::size_t>(std::max<std::int64_t>(size, 0))};
}

bool ItemCursor::next(Runtime& runtime, Value& item) {
  runtime.spend();
  if (is_list_or_tuple(source_) || is_dict_view(source_)) {
    if (position_ == source_.items().size()) return false;
    item = source_.items()[position_++];
    return true;
  }
  switch (source_.kind()) {
    case Kind::kUndefined: return false;
    case Kind::kGenerator: return resume_generator(source_.as<Generator>(), runtime, item);
    case Kind::kDict:
      if (position_ == source_.entries().size()) return false;
      item = source_.entries()[position_++].key;
      return true;
    case Kind::kRange:
      if (position_ == source_.as<IntegerRange>().size) return false;
      item = source_.as<IntegerRange>().at(position_++);
      return true;
    case Kind::kString: {
      const std::string_view rest = source_.text().substr(position_);
      if (rest.empty()) return false;
      item = Value::string(rest.substr(0, utf8::size_from_lead(rest.front())));
      position_ += item.text().size();
      return true;
    }
    case Kind::kLoop: unsupported("iterating over 'loop'");
    default: fail("'", type_name(source_), "' object is not iterable");
  }
}

bool is_iterable(Value value) noexcept {
  return value.is_undefined() || value.kind() == Kind::kLoop ||
         (value.kind() >= Kind::kString && value.kind() <= Kind::kGenerator);
}

std::optional<std::size_t> length_of(Runtime& runtime, Value value) {
  if (is_list_or_tuple(value) || is_dict_view(value)) return value.items().size();
  switch (value.kind()) {
    case Kind::kUndefined: return 0;
    case Kind::kString: return count_characters(runtime, value.text());
    case Kind::kDict: return value.entries().size();
    case Kind::kRange: return value.as<IntegerRange>().size;
    case Kind::kLoop: return value.as<LoopState>().length(runtime);
    default: return std::nullopt;
  }
}

std::span<const Value> all_items(Runtime& runtime, Value value) {
  if (is_list_or_tuple(value) || is_dict_view(value)) return value.items();
  ArenaVector<Value> items;
  ItemCursor cursor(value);
  for (Value item; cursor.next(runtime, item);) items.push_back(runtime, item);
  return items.all();
}

Value make_pair(Runtime& runtime, Value first, Value second) {
  return runtime.arena().list(std::array{first, second}, Kind::kTuple);
}

Value view_of(Runtime& runtime, Value dict, Kind kind) {
  runtime.spend(dict.entries().size());
  const std::span<Value> items = runtime.arena().allocate<Value>(dict.entries().size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    const auto& [key, value] = dict.entries()[i];
    if (kind == Kind::kItems) {
      items[i] = make_pair(runtime, key, value);
    } else {
      items[i] = kind == Kind::kKeys ? key : value;
    }
  }
  return Value::list(items, kind);
}

bool LoopState::advance(Runtime& runtime) {
  if (!peek(runtime)) return false;
  previous_ = std::exchange(current_, *ahead_);
  ahead_.reset();
  ++index_;
  return true;
}

const std::optional<Value>& LoopState::peek(Runtime& runtime) {
  if (Value item; !ahead_ && cursor_.next(runtime, item)) ahead_ = item;
  return ahead_;
}

std::size_t LoopState::length(Runtime& runtime) {
  if (!length_) length_ = length_of(runtime, cursor_.source());
  if (!length_) {
    const std::span<const Value> rest = all_items(runtime, cursor_.source());
    cursor_ = ItemCursor(Value::list(rest));
    length_ = index_ + (ahead_ ? 1 : 0) + rest.size();
  }
  return *length_;
}

}  // namespace tokserve::chat

#include "chat/builtins/access.hpp"

#include <algorithm>
#include <array>

#include "base/utf8.hpp"
#include "chat/python/characters.hpp"
#include "chat/python/numbers.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat {
namespace {

using OfLoop = AttributeName::OfLoop;

constexpr std::size_t kStepsOfANameLookup = 32;

constexpr auto kLoopFields =
    std::to_array<std::string_view>({"index", "index0", "revindex", "revindex0", "first", "last",
                                     "length", "previtem", "nextitem", "depth", "depth0"});

// The attributes that Python has on the value's type and we lack, each between spaces.
std::string_view missing_attributes(Value value) {
  if (value.kind() == Kind::kFloat) {
    return " real imag conjugate as_integer_ratio is_integer hex fromhex ";
  }
  if (is_number(value)) {
    return " real imag conjugate as_integer_ratio numerator denominator bit_length bit_count "
           "to_bytes from_bytes ";
  }
  if (is_dict_view(value)) return " mapping isdisjoint ";
  if (value.is_markup()) return " escape unescape striptags ";
  switch (value.kind()) {
    case Kind::kRange: return " start stop step count index ";
    case Kind::kGenerator: return " send throw close gi_running gi_suspended gi_yieldfrom ";
    case Kind::kCycler: return " items pos ";
    case Kind::kJoiner: return " sep used ";
    case Kind::kMacro: return " name arguments catch_kwargs catch_varargs caller explicit_caller ";
    case Kind::kFunction: return " clear copy fromkeys get items keys values next reset current ";
    default: return {};
  }
}

bool is_listed(std::string_view list, std::string_view word) {
  if (word.empty() || word.find(' ') != kNowhere) return false;
  for (std::size_t at = 0; (at = list.find(word, at)) != kNowhere; ++at) {
    if (list[at - 1] == ' ' && list[at + word.size()] == ' ') return true;
  }
  return false;
}

Value loop_field(Runtime& runtime, LoopState& loop, const AttributeName& name) {
  switch (name.of_loop) {
    case OfLoop::kIndex: return count_value(loop.index());
    case OfLoop::kIndex0: return count_value(loop.index() - 1);
    case OfLoop::kRevindex: return count_value(loop.length(runtime) - loop.index() + 1);
    case OfLoop::kRevindex0: return count_value(loop.length(runtime) - loop.index());
    case OfLoop::kFirst: return Value::boolean(loop.index() == 1);
    case OfLoop::kLast: return Value::boolean(!loop.peek(runtime));
    case OfLoop::kLength: return count_value(loop.length(runtime));
    case OfLoop::kPrevitem: return loop.previous();
    case OfLoop::kNextitem: return loop.peek(runtime).value_or(Value::undefined(name.text));
    case OfLoop::kDepth: return count_value(loop.depth() + 1);
    case OfLoop::kDepth0: return count_value(loop.depth());
    case OfLoop::kNothing: break;
  }
  return Value::undefined(name.text);
}

Value entry_or_undefined(Runtime& runtime, std::span<const DictEntry> entries,
                         std::string_view key) {
  const DictEntry* entry = find_entry(runtime, entries, Value::string(key));
  return entry != nullptr ? entry->value : Value::undefined(key);
}

Value item_at_index(Runtime& runtime, Value value, std::int64_t index) {
  if (value.is_string()) {
    const std::string_view text = value.text();
    const std::size_t at = position_of_index(runtime, text, index);
    if (at >= text.size()) return {};
    return part_of(value, text.substr(at, utf8::size_from_lead(text[at])));
  }
  const bool is_range = value.kind() == Kind::kRange;
  if (!is_range && !is_list_or_tuple(value)) return {};
  const auto size = static_cast<std::int64_t>(*length_of(runtime, value));
  if (index < 0) index += size;
  if (index < 0 || index >= size) return {};
  return is_range ? value.as<IntegerRange>().at(index) : value.items()[index];
}

}  // namespace

AttributeName::AttributeName(std::string_view name)
    : text(name),
      of_string(find_builtin(string_methods(), name)),
      of_list(find_builtin(list_methods(), name)),
      of_dict(find_builtin(dict_methods(), name)),
      of_loop(static_cast<OfLoop>(std::ranges::find(kLoopFields, name) - kLoopFields.begin())) {
  if (of_string == nullptr) of_string = find_builtin(string_search_methods(), name);
}

const Builtin* AttributeName::method_of(Value value) const noexcept {
  const Builtin* method = nullptr;
  switch (value.kind()) {
    case Kind::kString: return of_string;
    case Kind::kList: method = of_list; break;
    case Kind::kTuple: method = text == "copy" ? nullptr : of_list; break;
    case Kind::kDict: method = of_dict; break;
    case Kind::kCycler: return find_builtin(cycler_methods(), text);
    case Kind::kLoop:
      return of_loop == OfLoop::kNothing ? find_builtin(loop_methods(), text) : nullptr;
    default: break;
  }
  return method != nullptr && method->style != Builtin::Style::kMutating ? method : nullptr;
}

Value get_only_attribute(Runtime& runtime, Value value, const AttributeName& name) {
  if (const Builtin* method = name.method_of(value)) {
    return Value::object(Kind::kMethod, runtime.arena().make<BoundMethod>(method, value));
  }
  if (value.kind() == Kind::kLoop) return loop_field(runtime, value.as<LoopState>(), name);
  if (value.kind() == Kind::kNamespace && !name.text.starts_with('_')) {
    return entry_or_undefined(runtime, value.as<NamespaceObject>().attributes.all(), name.text);
  }
  if (value.kind() == Kind::kCycler && name.text == "current") {
    return value.as<CyclerObject>().items[value.as<CyclerObject>().position];
  }
  expect_defined(value);
  if (is_listed(missing_attributes(value), name.text)) {
    unsupported("the attribute '", name.text, "' of ", type_name(value));
  }
  return Value::undefined(name.text);
}

Value get_attribute(Runtime& runtime, Value value, const AttributeName& name) {
  if (!value.is_dict() || name.of_dict != nullptr) return get_only_attribute(runtime, value, name);
  const Value item = entry_or_undefined(runtime, value.entries(), name.text);
  // It would lose to an attribute of Python's own, if there is one of that name.
  if (name.text.starts_with("__") && name.text.ends_with("__") && !item.is_undefined()) {
    unsupported("the key '", name.text, "' as an attribute");
  }
  return item;
}

Value get_named_item(Runtime& runtime, Value value, const AttributeName& name) {
  if (value.is_dict()) {
    const DictEntry* entry = find_entry(runtime, value.entries(), Value::string(name.text));
    if (entry != nullptr) return entry->value;
  }
  return get_only_attribute(runtime, value, name);
}

Value get_item(Runtime& runtime, Value value, Value key) {
  expect_defined(value);
  if (value.is_dict()) {
    if (const DictEntry* entry = find_entry(runtime, value.entries(), key)) return entry->value;
  }
  if (key.is_integral()) return item_at_index(runtime, value, key.as_integer());
  if (!key.is_string()) return {};
  runtime.spend(kStepsOfANameLookup + key.text().size() / 32);
  return get_only_attribute(runtime, value, AttributeName(key.text()));
}

AttributePath::AttributePath(Runtime& runtime, Value attribute) {
  if (!attribute.is_string()) {
    if (!attribute.is_none()) steps_.push_back(runtime, {attribute, {}});
    return;
  }
  const std::string_view path = attribute.text();
  for (std::size_t begin = 0; begin <= path.size();) {
    const std::string_view part = path.substr(begin, path.find('.', begin) - begin);
    runtime.spend(kStepsOfANameLookup + part.size());
    if (!part.empty() && std::ranges::all_of(part, is_ascii_digit)) {
      steps_.push_back(runtime, {Value::integer(parse_integer(part, 10).value_or(0)), {}});
    } else {
      steps_.push_back(runtime, {Value::string(part), AttributeName(part)});
    }
    begin += part.size() + 1;
  }
}

Value AttributePath::of(Runtime& runtime, Value item, Value fallback) const {
  runtime.spend(steps_.all().size());
  for (const auto& [key, name] : steps_.all()) {
    item = key.is_string() ? get_named_item(runtime, item, name) : get_item(runtime, item, key);
    if (item.is_undefined() && !fallback.is_none()) item = fallback;
  }
  return item;
}

Value comparison_key(Runtime& runtime, Value item, bool is_case_sensitive) {
  return item.is_string() && !is_case_sensitive ? recased(runtime, item, Recasing::kLower) : item;
}

}  // namespace tokserve::chat

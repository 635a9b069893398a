#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "chat/builtins/builtin.hpp"

// Attributes, items and slices, as Jinja's immutable sandbox gives them.
namespace tokserve::chat {

// A name, with what it means to each type. A template's own are looked up once, when it is parsed.
struct AttributeName {
  enum class OfLoop : std::uint8_t {
    kIndex,
    kIndex0,
    kRevindex,
    kRevindex0,
    kFirst,
    kLast,
    kLength,
    kPrevitem,
    kNextitem,
    kDepth,
    kDepth0,
    kNothing,
  };

  AttributeName() = default;
  explicit AttributeName(std::string_view name);

  // Null unless it is a method of that value that the sandbox allows.
  [[nodiscard]] const Builtin* method_of(Value value) const noexcept;

  std::string_view text;
  const Builtin* of_string = nullptr;
  const Builtin* of_list = nullptr;
  const Builtin* of_dict = nullptr;
  OfLoop of_loop = OfLoop::kNothing;
};

// `value.name` prefers an attribute, and `value['name']` an item. Each falls back on the other.
[[nodiscard]] Value get_attribute(Runtime& runtime, Value value, const AttributeName& name);
[[nodiscard]] Value get_named_item(Runtime& runtime, Value value, const AttributeName& name);
[[nodiscard]] Value get_item(Runtime& runtime, Value value, Value key);
// With no fallback on items.
[[nodiscard]] Value get_only_attribute(Runtime& runtime, Value value, const AttributeName& name);
// A bound that is absent is none.
[[nodiscard]] Value get_slice(Runtime& runtime, Value value, Value start, Value stop, Value step);

// The `attribute` argument of a filter, such as "function.name". None means the item itself.
class AttributePath {
 public:
  AttributePath(Runtime& runtime, Value attribute);

  // Unless `fallback` is none, it stands in for what is undefined.
  [[nodiscard]] Value of(Runtime& runtime, Value item, Value fallback = Value::none()) const;

 private:
  struct Step {
    Value key;
    AttributeName name;  // If the key is a string.
  };

  ArenaVector<Step> steps_;
};

// What filters compare an item by: in lower case, if it is a string and case does not matter.
[[nodiscard]] Value comparison_key(Runtime& runtime, Value item, bool is_case_sensitive);

}  // namespace tokserve::chat

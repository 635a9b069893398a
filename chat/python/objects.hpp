#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "chat/values/runtime.hpp"
#include "chat/values/value.hpp"

// What the values of the kinds that JSON lacks point to. All of it lies in the runtime's arena.
namespace tokserve::chat {

using Kind = Value::Kind;

struct Activation;
struct Builtin;
struct Statement;

// Python's name for the value's type.
[[nodiscard]] std::string_view type_name(Value value) noexcept;
// Throws if the value is undefined, as Jinja does when one is used for more than a test.
void expect_defined(Value value);
// "WHAT must be EXPECTED, not TYPE".
[[noreturn]] void refuse_type(Value value, std::string_view what, std::string_view expected);
[[nodiscard]] std::string_view expect_string(Value value, std::string_view what);
[[nodiscard]] std::int64_t expect_integer(Value value, std::string_view what);

[[nodiscard]] inline bool is_list_or_tuple(Value value) noexcept {
  return value.is_list() || value.kind() == Kind::kTuple;
}
[[nodiscard]] inline bool is_dict_view(Value value) noexcept {
  return value.kind() >= Kind::kKeys && value.kind() <= Kind::kItems;
}
[[nodiscard]] inline bool is_number(Value value) noexcept {
  return value.kind() >= Kind::kBoolean && value.kind() <= Kind::kBigInteger;
}
[[nodiscard]] inline Value count_value(std::size_t count) noexcept {
  return Value::integer(static_cast<std::int64_t>(count));
}

// A vector in the arena.
template <typename T>
class ArenaVector {
 public:
  void push_back(Runtime& runtime, T item) {
    runtime.spend();
    if (size_ == room_.size()) {
      const std::span<T> grown = runtime.arena().allocate<T>(2 * size_ + 4);
      for (std::size_t i = 0; i < size_; ++i) grown[i] = room_[i];
      room_ = grown;
    }
    room_[size_++] = item;
  }
  [[nodiscard]] std::span<T> all() const noexcept { return room_.first(size_); }

 private:
  std::span<T> room_;
  std::size_t size_ = 0;
};

struct IntegerRange {
  std::int64_t start;
  std::int64_t stop;
  std::int64_t step;
  std::size_t size;

  [[nodiscard]] Value at(std::size_t index) const noexcept {
    return Value::integer(start + static_cast<std::int64_t>(index) * step);
  }
};

[[nodiscard]] IntegerRange make_range(std::int64_t start, std::int64_t stop, std::int64_t step);

// Items that are worked out as they are asked for, and only once.
struct Generator {
  bool (*produce)(Generator& self, Runtime& runtime, Value& item);
  bool is_running = false;
  bool is_finished = false;
};

// produce(Runtime&, Value& item) sets the next item, or returns false.
template <typename Produce>
[[nodiscard]] Value make_generator(Runtime& runtime, Produce produce) {
  struct Closure : Generator {
    Produce state;
  };
  const auto resume = [](Generator& self, Runtime& current, Value& item) {
    return static_cast<Closure&>(self).state(current, item);
  };
  Generator* generator = runtime.arena().make<Closure>(Generator{resume}, std::move(produce));
  return Value::object(Kind::kGenerator, generator);
}

// Python's iterator over a value.
class ItemCursor {
 public:
  explicit ItemCursor(Value source) noexcept : source_(source) {}

  [[nodiscard]] Value source() const noexcept { return source_; }
  // Sets the next item, or returns false. Throws if the source is not iterable.
  [[nodiscard]] bool next(Runtime& runtime, Value& item);

 private:
  Value source_;
  std::size_t position_ = 0;
};

[[nodiscard]] bool is_iterable(Value value) noexcept;
// What len() gives, if the value has a length.
[[nodiscard]] std::optional<std::size_t> length_of(Runtime& runtime, Value value);
// What list() gives.
[[nodiscard]] std::span<const Value> all_items(Runtime& runtime, Value value);
[[nodiscard]] Value make_pair(Runtime& runtime, Value first, Value second);
// The keys, values or items of a dict, by the kind.
[[nodiscard]] Value view_of(Runtime& runtime, Value dict, Kind kind);

// The variable `loop`. It looks ahead only when it is asked to, since a loop's condition may
// depend on what the body has done so far.
class LoopState {
 public:
  LoopState(Value items, std::size_t depth) noexcept : cursor_(items), depth_(depth) {}

  [[nodiscard]] bool advance(Runtime& runtime);
  [[nodiscard]] Value current() const noexcept { return current_; }
  [[nodiscard]] Value previous() const noexcept { return previous_; }
  [[nodiscard]] const std::optional<Value>& peek(Runtime& runtime);
  [[nodiscard]] std::size_t index() const noexcept { return index_; }  // From 1.
  [[nodiscard]] std::size_t length(Runtime& runtime);
  [[nodiscard]] std::size_t depth() const noexcept { return depth_; }  // From 0.

  Value last_change;  // What changed() was last given.
  // Of a recursive loop: its statement, and the variables around it.
  const Statement* statement = nullptr;
  Activation* outer = nullptr;

 private:
  ItemCursor cursor_;
  std::size_t depth_;
  std::size_t index_ = 0;
  std::optional<std::size_t> length_;
  std::optional<Value> ahead_;
  Value current_ = Value::undefined("previtem");
  Value previous_;
};

struct NamespaceObject {
  ArenaVector<DictEntry> attributes;
};

struct CyclerObject {
  std::span<const Value> items;
  std::size_t position = 0;
};

struct JoinerObject {
  Value separator;
  bool is_used = false;
};

struct MacroObject {
  const Statement* definition;
  Activation* outer;
  std::string_view name;  // Empty for the body of a call block.
};

struct BoundMethod {
  const Builtin* method;
  Value self;
};

}  // namespace tokserve::chat

#pragma once

#include <cstdint>

#include "chat/python/objects.hpp"

// Python's operators. Where Python would raise, they throw TemplateError.
namespace tokserve::chat {

enum class Operator : std::uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kFloorDivide,
  kModulo,
  kPower,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kIn,
  kNotIn,
};

// For the operators up to kPower. An integer that would outgrow 64 bits is an error.
[[nodiscard]] Value calculate(Runtime& runtime, Operator op, Value left, Value right);
[[nodiscard]] Value negated(Value number);
[[nodiscard]] double to_real(Value number);

// For the operators from kEqual on.
[[nodiscard]] bool compare(Runtime& runtime, Operator op, Value left, Value right);
[[nodiscard]] bool equals(Runtime& runtime, Value left, Value right);
[[nodiscard]] bool is_true(Value value) noexcept;

[[nodiscard]] bool is_hashable(Runtime& runtime, Value value);
void expect_hashable(Runtime& runtime, Value key);
// Null if none of the entries has that key.
[[nodiscard]] const DictEntry* find_entry(Runtime& runtime, std::span<const DictEntry> entries,
                                          Value key);
// `entries[key] = value`.
void set_entry(Runtime& runtime, ArenaVector<DictEntry>& entries, Value key, Value value);

}  // namespace tokserve::chat

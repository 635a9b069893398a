#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "chat/python/operators.hpp"

// Filters, tests, methods and global functions, which are all called in one way.
namespace tokserve::chat {

struct CallArguments {
  std::span<const Value> positional;
  std::span<const DictEntry> named;
};

class Invocation;

struct Builtin {
  enum class Style : std::uint8_t {
    kUsual,       // It takes its parameters by position or by name.
    kPositional,  // By position only, like most of Python's own methods.
    kVariadic,    // It takes anything, and checks for itself.
    kMutating,    // A method that the sandbox hides.
  };

  std::string_view name;
  Value (*function)(const Invocation& call) = nullptr;  // Null if we do not support it.
  std::array<std::string_view, 4> parameters = {};      // After the subject or `self`.
  Style style = Style::kUsual;
};

// One call of a builtin. The arguments last only as long as the call.
class Invocation {
 public:
  Runtime& runtime;
  const Builtin& builtin;
  Value self;  // What is filtered or tested, or whose method it is.
  CallArguments arguments;

  // Each takes the index of a parameter.
  [[nodiscard]] const Value* given(std::size_t index) const noexcept;
  [[nodiscard]] Value required(std::size_t index) const;
  [[nodiscard]] Value value_or(std::size_t index, Value absent = Value::none()) const noexcept {
    const Value* value = given(index);
    return value != nullptr ? *value : absent;
  }
  [[nodiscard]] bool flag(std::size_t index) const noexcept { return is_true(value_or(index)); }
  [[nodiscard]] std::string_view string(std::size_t index) const {
    return expect_string(required(index), builtin.parameters[index]);
  }
  [[nodiscard]] std::int64_t integer_or(std::size_t index, std::int64_t absent) const {
    return expect_integer(value_or(index, Value::integer(absent)), builtin.parameters[index]);
  }
};

// Checks the arguments against the parameters, and calls it.
[[nodiscard]] Value invoke(Runtime& runtime, const Builtin& builtin, Value self,
                           const CallArguments& arguments);

// Each is null if Jinja has none of that name.
[[nodiscard]] const Builtin* find_builtin(std::span<const Builtin> table,
                                          std::string_view name) noexcept;
[[nodiscard]] const Builtin* find_filter(std::string_view name) noexcept;

[[nodiscard]] std::span<const Builtin> text_filters() noexcept;
[[nodiscard]] std::span<const Builtin> value_filters() noexcept;
[[nodiscard]] std::span<const Builtin> sequence_filters() noexcept;
[[nodiscard]] std::span<const Builtin> lazy_filters() noexcept;
[[nodiscard]] std::span<const Builtin> jinja_tests() noexcept;
[[nodiscard]] std::span<const Builtin> global_functions() noexcept;
[[nodiscard]] std::span<const Builtin> string_methods() noexcept;
[[nodiscard]] std::span<const Builtin> string_search_methods() noexcept;
[[nodiscard]] std::span<const Builtin> list_methods() noexcept;
[[nodiscard]] std::span<const Builtin> dict_methods() noexcept;
[[nodiscard]] std::span<const Builtin> loop_methods() noexcept;
[[nodiscard]] std::span<const Builtin> cycler_methods() noexcept;

// str.format().
[[nodiscard]] Value format_fields(const Invocation& call);

}  // namespace tokserve::chat

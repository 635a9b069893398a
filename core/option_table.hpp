#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/chunk_options.hpp"
#include "core/request_options.hpp"

// The options by name, for the front ends that read or write them as text.
namespace tokserve::core {

// A value of a kind that no option takes, as a message calls it: "-1", "a list".
struct OtherValue {
  std::string description;
};
using OptionValue = std::variant<bool, std::size_t, std::string, OtherValue>;

// What an option takes, whichever struct it is in.
struct OptionSchema : OptionInfo {
  enum class Type : std::uint8_t { kBoolean, kNumber, kString, kChoice, kBooleanOrChoice };

  Type type = Type::kBoolean;
  std::vector<std::string_view> choices = {};

  // Throws an InputError that says what it takes.
  [[noreturn]] void refuse(const OptionValue& value) const;
};

template <typename Options>
struct OptionOf : OptionSchema {
  // Returns false, and changes nothing, for a value that the option does not take.
  bool (*try_set)(Options& options, const OptionValue& value) = nullptr;
  // What sets it to what it is, or nothing if it is absent.
  std::optional<OptionValue> (*get)(const Options& options) = nullptr;

  void set(Options& options, const OptionValue& value) const {
    if (!try_set(options, value)) refuse(value);
  }
};
using Option = OptionOf<RequestOptions>;

[[nodiscard]] std::span<const OptionOf<ChunkOptions>> chunk_option_table();
[[nodiscard]] std::span<const Option> option_table();
// Null if there is none.
[[nodiscard]] const Option* find_option(std::string_view name);
// Throws an InputError if there is none, which suggests the nearest option or other field.
[[nodiscard]] const Option& option_named(std::string_view name,
                                         std::span<const std::string_view> other_fields = {});

}  // namespace tokserve::core

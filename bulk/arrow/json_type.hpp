#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/output.hpp"
#include "chat/values/arena.hpp"
#include "chat/values/value.hpp"
#include "core/json/reader.hpp"

namespace tokserve::bulk {

// The Arrow type that holds a column of JSON values.
struct JsonType {
  enum class Kind : std::uint8_t {
    kNull,  // Nothing else has been seen. It is written as strings.
    kBoolean,
    kInt32,  // Only for columns of our own.
    kInt64,
    kUint64,
    kFloat,
    kString,
    kList,
    kStruct,
    kJsonText,  // No other type holds all of the column's values unchanged.
  };

  std::string name;
  Kind kind = Kind::kNull;
  std::vector<JsonType> children = {};  // A list's items, or a struct's members.

  // Of the numbers so far.
  bool has_negative = false;
  bool has_long_integer = false;  // One that a float would round.
};

// Finds the values of some columns in lines of JSON that we wrote. They last until the next line.
class JsonLine {
 public:
  explicit JsonLine(std::span<const JsonType> columns);

  void read(std::string_view line);
  // As it is written. A column that the line lacks is null.
  [[nodiscard]] std::string_view text(std::size_t column) const noexcept { return texts_[column]; }
  // Nothing if it is past the parser's limits, or has a lone surrogate.
  [[nodiscard]] std::optional<chat::Value> value(std::size_t column);

 private:
  std::vector<std::string> quoted_names_;
  std::vector<std::string_view> texts_;
  Output excerpt_;
  core::JsonParser parser_;
  chat::Arena arena_;
};

// Finds the narrowest types that hold all values, whatever their order. Only a struct's members
// come in the order in which they are first seen.
class JsonTypeFinder {
 public:
  explicit JsonTypeFinder(std::span<const std::string> names);

  void add_lines(std::string_view lines);
  [[nodiscard]] std::vector<JsonType> types() const;

 private:
  [[nodiscard]] bool widen(JsonType& type, chat::Value value, std::size_t depth);
  [[nodiscard]] bool widen_members(JsonType& type, chat::Value object, std::size_t depth);

  std::vector<JsonType> types_;
  JsonLine line_;
  std::vector<std::size_t> members_;  // Of all structs in each column.
  std::size_t column_ = 0;
};

}  // namespace tokserve::bulk

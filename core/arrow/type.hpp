#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/arrow/abi.hpp"

namespace tokserve::core {

// A column's type, read once from a schema, which it does not refer to.
struct ArrowType {
  enum class Kind : std::uint8_t {
    kNull,
    kBoolean,
    kInteger,
    kFloat,
    kString,  // Or binary, as which some writers store text.
    kList,
    kMap,
    kStruct,
    kDate,
    kTimestamp,
    kTime,
    kDuration,
    kDecimal,
    kUuid,
    kDictionary,
    kOther,  // Its values cannot be read.
  };
  // How a string or a list finds its bytes or items.
  enum class Layout : std::uint8_t { kPlain, kOffsets, kViews, kFixedSize };

  // `name` is what errors call it, in place of the schema's own name. Throws InputError.
  [[nodiscard]] static ArrowType of(const ArrowSchema& schema, std::string_view name = {});

  // What its cells have: that of a dictionary's values, or else this one.
  [[nodiscard]] const ArrowType& values() const noexcept {
    return kind == Kind::kDictionary ? children[0].values() : *this;
  }
  // The first member of a struct with that name.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view member) const noexcept;
  // What a column of it holds, for messages, such as "lists of integers".
  [[nodiscard]] std::string description() const;

  Kind kind = Kind::kOther;
  Layout layout = Layout::kPlain;
  std::size_t width = 0;  // The bytes of a number, an index or an offset, or the fixed size.
  bool is_signed = true;
  bool is_json = false;  // A string of the extension type arrow.json.
  std::string format;
  std::string name;
  std::string path;  // With the names of the structs around it, as in "messages.content".
  // A struct's members; or a list's items, a map's entries or a dictionary's values.
  std::vector<ArrowType> children;
};

}  // namespace tokserve::core

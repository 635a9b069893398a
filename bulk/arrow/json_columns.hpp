#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/output.hpp"
#include "bulk/arrow/json_type.hpp"
#include "core/arrow/data.hpp"

namespace tokserve::bulk {

using NamedColumns = std::vector<std::pair<std::string, core::ArrowData>>;

// Gathers lines of JSON into Arrow columns.
class JsonColumns {
 public:
  // The types must outlive it.
  explicit JsonColumns(std::span<const JsonType> types);

  // Returns about how many bytes that took. Throws InputError if a value is not of its type.
  std::size_t add(std::string_view line);
  // Hands over the rows so far.
  void take(NamedColumns& columns);

 private:
  class Builder {
   public:
    explicit Builder(const JsonType& type);

    std::size_t add(chat::Value value);
    [[nodiscard]] core::ArrowData take();

   private:
    [[nodiscard]] core::ArrowData take_values();
    [[nodiscard]] std::uint64_t bits_of_number(chat::Value value) const;
    void expect(bool fits) const;

    const JsonType* type_;
    Buffer<std::uint8_t> is_valid_;
    Output values_;
    Buffer<std::uint32_t> lengths_;  // Of strings or lists.
    std::vector<Builder> children_;
  };

  std::span<const JsonType> types_;
  JsonLine line_;
  std::vector<Builder> builders_;
};

}  // namespace tokserve::bulk

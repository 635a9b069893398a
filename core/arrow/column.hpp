#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/arrow/abi.hpp"
#include "core/arrow/type.hpp"

// Views of an imported array. They allocate nothing, any number of threads may use them, and they
// last as long as the type and the array do.
//
// A damaged file can give an array whose offsets or indices point anywhere. Whatever follows one
// checks it against the lengths that the array states, and throws InputError.
namespace tokserve::core {

class ArrowColumn;

// One value. That of a dictionary has been looked up.
class ArrowCell {
 public:
  [[nodiscard]] const ArrowType& type() const noexcept { return *type_; }
  [[nodiscard]] bool is_null() const noexcept;

  // Each is only for a value of its kind that is not null.
  [[nodiscard]] bool boolean() const noexcept;
  // Also of a date, a time or a duration. An unsigned one of 2^63 or more comes out negative.
  [[nodiscard]] std::int64_t integer() const noexcept;
  [[nodiscard]] double real() const noexcept;
  // Also of a decimal or a UUID. No byte after a string's end may be read.
  [[nodiscard]] std::string_view bytes() const;
  [[nodiscard]] std::string_view text() const;  // Throws unless it is UTF-8 of less than 1 GiB.
  [[nodiscard]] ArrowColumn items() const;      // Of a list, or a map's entries.
  [[nodiscard]] ArrowCell member(std::size_t index) const;

 private:
  friend class ArrowColumn;

  ArrowCell(const ArrowType& type, const ArrowArray& array, std::size_t row);

  [[nodiscard]] std::string_view viewed_bytes() const;

  const ArrowType* type_;
  const ArrowArray* array_;
  std::size_t index_;  // In the array's buffers.
};

class ArrowColumn {
 public:
  // Throws InputError unless the array has the buffers and children of that type.
  ArrowColumn(const ArrowType& type, const ArrowArray& array);

  [[nodiscard]] const ArrowType& type() const noexcept { return *type_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] ArrowCell operator[](std::size_t row) const {
    return {*type_, *array_, begin_ + row};
  }

  [[nodiscard]] ArrowColumn slice(std::size_t begin, std::size_t size) const noexcept {
    return {*type_, *array_, begin_ + begin, size};
  }
  // Of structs, as a record batch is. Where a struct is null, its members may hold anything.
  [[nodiscard]] ArrowColumn member(std::size_t index) const noexcept;

 private:
  friend class ArrowCell;

  ArrowColumn(const ArrowType& type, const ArrowArray& array, std::size_t begin,
              std::size_t size) noexcept
      : type_(&type), array_(&array), begin_(begin), size_(size) {}

  const ArrowType* type_;
  const ArrowArray* array_;
  std::size_t begin_;
  std::size_t size_;
};

}  // namespace tokserve::core

#pragma once

#include <cstddef>
#include <string_view>

#include "base/buffer.hpp"
#include "tokenizers/kernels/class_table.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve::tokenizers {

// Splitting that depends only on the classes of two neighbouring characters.
struct ClassRules {
  using Flags = ClassTable::Flags;

  static constexpr Flags kRemoved = 1;
  static constexpr Flags kStartsPiece = 2;
  static constexpr Flags kEndsPiece = 4;
  static constexpr Flags kKeptApart = 8;

  [[nodiscard]] static bool is_boundary(Flags before, Flags after) noexcept {
    return ((before ^ after) & (kRemoved | kKeptApart)) != 0 || (before & kEndsPiece) != 0 ||
           (after & kStartsPiece) != 0;
  }

  // Takes the characters up to the next boundary and returns it.
  std::size_t take_run(std::string_view text, std::size_t begin, Buffer<Span>& spans) const {
    Flags before = 0;
    std::size_t end = begin;
    while (end < text.size()) {
      const utf8::Char c = utf8::at(text, end);
      if (end > begin && is_boundary(before, classes[c.code])) break;
      before = classes[c.code];
      end += c.size;
    }
    if ((before & kRemoved) == 0) spans.push_back(Span::of(begin, end));
    return end;
  }

  ClassTable classes;
};

}  // namespace tokserve::tokenizers

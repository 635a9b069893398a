#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tokenizers/unicode/code_point_map.hpp"

namespace tokserve::tokenizers {

// The decompositions and compositions of one version of Unicode. They are read from
// ICU, which may be newer: Unicode never changes them for a character once it is assigned.
class NormalizationData {
 public:
  static constexpr unsigned kVersionOfReference = 9;

  // Throws LoadError if ICU's data cannot be read.
  explicit NormalizationData(bool compatibility, unsigned version = kVersionOfReference);

  // The full decomposition, or nothing if the character is its own.
  [[nodiscard]] std::u32string_view decomposition(char32_t code) const noexcept {
    const Entry entry = entries_[code];
    return {&decompositions_[entry.begin], entry.size};
  }
  [[nodiscard]] std::uint8_t combining_class(char32_t code) const noexcept {
    return entries_[code].combining_class;
  }
  [[nodiscard]] bool combines_backward(char32_t code) const noexcept {
    return entries_[code].combines_backward;
  }
  // The primary composite of the two, or 0.
  [[nodiscard]] char32_t compose(char32_t first, char32_t second) const noexcept;

  // Every character for which one of the first three above is not empty, 0 or false.
  [[nodiscard]] const std::u32string& notable() const noexcept { return notable_; }

 private:
  struct Entry {
    std::uint16_t begin;  // In decompositions_.
    std::uint8_t size : 7;
    bool combines_backward : 1;
    std::uint8_t combining_class;
  };
  struct Composition {
    std::uint64_t pair;
    char32_t composite;
  };

  CodePointMap<Entry> entries_;
  std::u32string decompositions_;
  std::vector<Composition> compositions_;  // Sorted by pair.
  std::u32string notable_;
};

}  // namespace tokserve::tokenizers

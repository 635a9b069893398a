#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tokenizers/unicode/code_point_map.hpp"

namespace tokserve::tokenizers {

// Finds extended grapheme clusters, by the rules of Unicode's annex 29.
class Graphemes {
 public:
  Graphemes();

  // The end of the cluster that starts at `begin`.
  [[nodiscard]] std::size_t end_of(std::string_view text, std::size_t begin) const noexcept;
  // Whether a cluster ends between the two, whatever stands before them.
  [[nodiscard]] bool always_break(char32_t before, char32_t after) const noexcept;
  // Whether a cluster always ends between the character and another of which this is true.
  [[nodiscard]] bool is_solitary(char32_t code) const noexcept;

 private:
  enum class Class : std::uint8_t;

  [[nodiscard]] static bool always_join(Class before, Class after) noexcept;

  CodePointMap<Class> classes_;
};

}  // namespace tokserve::tokenizers

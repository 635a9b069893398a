#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "tokenizers/unicode/code_point_map.hpp"

namespace tokserve::tokenizers {

// Gives one symbol to all the characters that a regex cannot tell apart. ASCII stands for itself.
//
// A class like \p{L} has some 700 ranges, which PCRE2 would try one by one, and a dozen such
// classes would not fit in a pattern. Over symbols, each is a small bitmap.
class RegexAlphabet {
 public:
  // `sets` are all those that the regex uses. Throws LoadError if they make too many symbols.
  explicit RegexAlphabet(const std::vector<CodePointSet>& sets);

  [[nodiscard]] CodePointSet symbols_of(const CodePointSet& set) const;

  // Writes the text's symbols in UTF-8. `positions` gets, for each byte of them and for their
  // end, the position in the text.
  void transliterate(std::string_view text, Buffer<char>& symbols,
                     Buffer<std::uint32_t>& positions) const;

 private:
  CodePointMap<std::uint16_t> symbols_;
  std::u32string examples_;  // A character of each symbol.
};

}  // namespace tokserve::tokenizers

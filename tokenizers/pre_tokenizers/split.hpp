#pragma once

#include <cstddef>
#include <cstdint>

#include "tokenizers/patterns/pattern.hpp"
#include "tokenizers/pre_tokenizers/pre_tokenizer.hpp"

namespace tokserve::tokenizers {

// What becomes of a delimiter.
enum class SplitBehavior : std::uint8_t {
  kRemoved,
  kIsolated,
  kMergedWithPrevious,
  kMergedWithNext,
  kContiguous,
};

// The delimiters are the pattern's matches or, with `invert`, what lies between them.
[[nodiscard]] PreTokenizerPtr make_split(PatternPtr pattern, SplitBehavior behavior, bool invert);
[[nodiscard]] PreTokenizerPtr make_fixed_length(std::size_t characters);  // 1 or more.
[[nodiscard]] PreTokenizerPtr make_unicode_scripts();

}  // namespace tokserve::tokenizers

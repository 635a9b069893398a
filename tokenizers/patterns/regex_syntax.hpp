#pragma once

#include <cstdint>

namespace tokserve::tokenizers {

// The two dialects read some regexes differently: in fancy-regex \d{3}+ is possessive, and $ is
// only the end of the text.
enum class RegexSyntax : std::uint8_t {
  kOniguruma,   // Of tokenizers before 1.0.
  kFancyRegex,  // Of tiktoken, and of tokenizers since.
};

}  // namespace tokserve::tokenizers

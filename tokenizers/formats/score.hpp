#pragma once

#include <string_view>

namespace tokserve::tokenizers {

// Reads a JSON number as the reference does, which is not always the nearest double. The last bit
// of a Unigram score decides ties, so the nearest would give other tokens.
[[nodiscard]] double parse_score(std::string_view number);

}  // namespace tokserve::tokenizers

#pragma once

#include <string_view>

#include "tokenizers/encoding/context.hpp"

namespace tokserve::tokenizers {

// The tokens of a word that depend on the running score, which it advances. The entry lasts until
// the next call. It is unknown, and the score stays, if the word is not for the cache.
//
// Between two powers of two, floats are evenly spaced. So as long as a word's sums stay there, they
// round alike from any score with the same last bit, and the word is cached for each such class.
// That matters for lines such as "-------", whose paths tie and which come again and again.
[[nodiscard]] WordEntry settle_close_call(const EncodeContext& context, std::string_view word);

}  // namespace tokserve::tokenizers

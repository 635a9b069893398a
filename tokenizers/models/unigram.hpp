#pragma once

#include <optional>
#include <vector>

#include "tokenizers/models/model.hpp"

namespace tokserve {

// `scores` has one for each id of `pieces`, and `unknown` is one of those ids.
[[nodiscard]] ModelPtr make_unigram(Vocabulary pieces, std::vector<double> scores,
                                    std::optional<TokenId> unknown, bool byte_fallback);

}  // namespace tokserve

#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "tokenizers/models/model.hpp"
#include "tokenizers/support/pair_ranks.hpp"

namespace tokserve::tokenizers {

// Gives the tokens that merging would start from, for a string of the vocabulary.
using SplitToken = std::function<void(std::string_view token, Buffer<WordToken>& tokens)>;

// The merges that can happen, in their order: for each token, the last one in merging its own text,
// if that gives the token. Throws LoadError if the list is too long.
[[nodiscard]] std::vector<Merge> find_live_merges(const Vocabulary& vocabulary,
                                                  std::span<const Merge> list,
                                                  const SplitToken& split);

}  // namespace tokserve::tokenizers

#pragma once

#include "tokenizers/models/model.hpp"
#include "tokenizers/support/pair_ranks.hpp"

namespace tokserve::tokenizers {

class ProbedRanks;

// BPE on one word of any length, in place and in O(n log n). The pair of lowest rank merges first,
// and of equal pairs the leftmost. Returns the rank of the last merge, if there was one.
std::uint32_t merge_word(const PairRanks& ranks, Buffer<WordToken>& tokens, ModelScratch& scratch);
std::uint32_t merge_word(const ProbedRanks& ranks, Buffer<WordToken>& tokens,
                         ModelScratch& scratch);

}  // namespace tokserve::tokenizers

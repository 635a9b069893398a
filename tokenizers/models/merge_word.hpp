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

// The same for the symbols from `first` on, in scratch that does not grow with their number. It
// returns false, and has spoiled them, if a merge hangs on symbols too far to its right.
[[nodiscard]] bool merge_in_windows(const PairRanks& ranks, Buffer<TokenId>& symbols,
                                    std::size_t first, ModelScratch& scratch,
                                    std::size_t window = 4096);

}  // namespace tokserve::tokenizers

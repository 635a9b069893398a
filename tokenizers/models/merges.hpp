#pragma once

#include "tokenizers/models/model.hpp"
#include "tokenizers/models/pair_ranks.hpp"

namespace tokserve {

// BPE on one word of any length, in place and in O(n log n). The pair of lowest rank merges first,
// and of equal pairs the leftmost.
void merge_word(const PairRanks& ranks, Buffer<WordToken>& tokens, ModelScratch& scratch);

// Gives the batch the tokens of its words, which have been merged in the lanes.
void take_tokens(const MergeLanes& lanes, WordBatch& batch);

}  // namespace tokserve

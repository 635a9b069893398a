#include "tokenizers/models/live_merges.hpp"

#include <algorithm>

#include "tokenizers/models/merge_word.hpp"

namespace tokserve::tokenizers {

LiveMerges::LiveMerges(const Vocabulary& vocabulary, std::span<const Merge> list, Kernel kernel,
                       const SplitToken& split, std::span<const TokenId> in_a_row)
    : ranks_(renumber(find_live_merges(vocabulary, list, split), vocabulary.id_limit(), in_a_row)),
      kernel_(kernel) {}

std::vector<Merge> LiveMerges::renumber(std::vector<Merge> live, TokenId id_limit,
                                        std::span<const TokenId> in_a_row) {
  symbols_.assign(id_limit, kNoToken);
  ids_.reserve(id_limit + in_a_row.size());
  const auto number = [this](TokenId id) {
    if (symbols_[id] != kNoToken) return;
    symbols_[id] = static_cast<TokenId>(ids_.size());
    ids_.push_back(id);
  };
  for (const Merge& merge : live) number(merge.result);
  for (const TokenId id : in_a_row) {
    if (id != kNoToken) symbols_[id] = static_cast<TokenId>(ids_.size());
    ids_.push_back(id);
  }
  for (TokenId id = 0; id < id_limit; ++id) number(id);
  rising_below_ = static_cast<std::uint32_t>(live.size());
  for (Merge& merge : live) {
    merge = {symbols_[merge.left], symbols_[merge.right], symbols_[merge.result]};
    for (const TokenId part : {merge.left, merge.right}) {
      if (part > merge.result) rising_below_ = std::min(rising_below_, part);
    }
  }
  return live;
}

void LiveMerges::merge(Buffer<WordToken>& tokens, ModelScratch& scratch) const {
  for (WordToken& token : tokens) token.id = symbols_[token.id];
  merge_word(ranks_, tokens, scratch);
  for (WordToken& token : tokens) token.id = ids_[token.id];
}

bool LiveMerges::merge(Buffer<TokenId>& symbols, std::size_t first, ModelScratch& scratch) const {
  if (!merge_in_windows(ranks_, symbols, first, scratch)) return false;
  for (TokenId& symbol : std::span(symbols).subspan(first)) symbol = ids_[symbol];
  return true;
}

void LiveMerges::merge(MergeLanes& lanes, WordBatch& batch) const {
  lanes.merge(ranks_, rising_below_, kernel_);
  WordToken* const first = batch.tokens.room(lanes.most_tokens());
  WordToken* out = first;
  batch.ends.resize(lanes.words());
  for (std::size_t word = 0; word < lanes.words(); ++word) {
    lanes.for_each_token(
        word, [&out, ids = ids_.data()](TokenId symbol, std::size_t begin, std::size_t end) {
          __builtin_prefetch(ids + symbol);
          *out++ = {symbol, Span::of(begin, end)};
        });
    batch.ends[word] = static_cast<std::uint32_t>(out - first);
  }
  batch.tokens.set_end(out);
  for (WordToken& token : batch.tokens) token.id = ids_[token.id];
}

}  // namespace tokserve::tokenizers

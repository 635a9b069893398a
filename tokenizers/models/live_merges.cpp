#include "tokenizers/models/live_merges.hpp"

#include "tokenizers/models/merge_word.hpp"

namespace tokserve::tokenizers {

LiveMerges::LiveMerges(const Vocabulary& vocabulary, std::span<const Merge> list, Kernel kernel,
                       const SplitToken& split)
    : ranks_(renumber(find_live_merges(vocabulary, list, split), vocabulary.id_limit())),
      kernel_(kernel) {}

std::vector<Merge> LiveMerges::renumber(std::vector<Merge> live, TokenId id_limit) {
  symbols_.assign(id_limit, kNoToken);
  ids_.reserve(id_limit);
  const auto number = [this](TokenId id) {
    if (symbols_[id] != kNoToken) return;
    symbols_[id] = static_cast<TokenId>(ids_.size());
    ids_.push_back(id);
  };
  for (const Merge& merge : live) number(merge.result);
  for (TokenId id = 0; id < id_limit; ++id) number(id);
  for (Merge& merge : live) {
    merge = {symbols_[merge.left], symbols_[merge.right], symbols_[merge.result]};
  }
  return live;
}

void LiveMerges::merge(Buffer<WordToken>& tokens, ModelScratch& scratch) const {
  for (WordToken& token : tokens) token.id = symbols_[token.id];
  merge_word(ranks_, tokens, scratch);
  for (WordToken& token : tokens) token.id = ids_[token.id];
}

void LiveMerges::merge(MergeLanes& lanes, WordBatch& batch) const {
  lanes.merge(ranks_, kernel_);
  WordToken* const first = batch.tokens.room(lanes.most_tokens());
  WordToken* out = first;
  batch.ends.resize(lanes.words());
  for (std::size_t word = 0; word < lanes.words(); ++word) {
    lanes.for_each_token(word, [&out](TokenId symbol, std::size_t begin, std::size_t end) {
      *out++ = {symbol, Span::of(begin, end)};
    });
    batch.ends[word] = static_cast<std::uint32_t>(out - first);
  }
  batch.tokens.set_end(out);
  for (WordToken& token : batch.tokens) token.id = ids_[token.id];
}

}  // namespace tokserve::tokenizers

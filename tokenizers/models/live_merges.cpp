#include "tokenizers/models/live_merges.hpp"

#include <optional>

#include "tokenizers/models/merges.hpp"

namespace tokserve {
namespace {

// In their order, and at most one for each token.
std::vector<Merge> live_merges(const Vocabulary& vocabulary, std::span<const Merge> list,
                               const LiveMerges::Split& split) {
  std::vector<std::uint32_t> ways_to_make(vocabulary.id_limit());
  for (const Merge& merge : list) ++ways_to_make[merge.result];

  std::vector<bool> is_live(list.size());
  std::optional<PairRanks> ranks;
  ModelScratch scratch;
  Buffer<WordToken> tokens;
  vocabulary.for_each([&](std::string_view token, TokenId id) {
    if (ways_to_make[id] < 2) return;
    if (!ranks) ranks.emplace(list);
    tokens.clear();
    split(token, tokens);
    const std::uint32_t last_rank = merge_word(*ranks, tokens, scratch);
    if (tokens.size() == 1 && last_rank != PairRanks::kNoRank) is_live[last_rank] = true;
  });

  std::vector<Merge> live;
  for (std::size_t rank = 0; rank < list.size(); ++rank) {
    if (is_live[rank] || ways_to_make[list[rank].result] == 1) live.push_back(list[rank]);
  }
  return live;
}

}  // namespace

LiveMerges::LiveMerges(const Vocabulary& vocabulary, std::span<const Merge> list, Kernel kernel,
                       const Split& split)
    : ranks_(renumber(live_merges(vocabulary, list, split), vocabulary.id_limit())),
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

}  // namespace tokserve

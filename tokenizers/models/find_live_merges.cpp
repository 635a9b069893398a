#include "tokenizers/models/find_live_merges.hpp"

#include "base/utf8.hpp"
#include "tokenizers/models/merge_word.hpp"
#include "tokenizers/models/probed_ranks.hpp"

namespace tokserve::tokenizers {
namespace {

// How a token's own text comes to be the token, if each merge on the way has a higher rank than
// the one before. That holds for nearly all tokens.
struct OrderedMaking {
  static constexpr std::uint32_t kUnknown = UINT32_MAX;

  std::uint32_t time = kUnknown;  // One past the rank of its last merge, or 0 if it needs none.
  TokenId left = 0;
  TokenId right = 0;
};

// Whether the texts of two such tokens, side by side, come to be those two. It undoes their merges
// from the last, and at each step asks if the tokens that then touched would have merged first.
bool stay_apart(TokenId left, TokenId right, std::span<const OrderedMaking> makings,
                const ProbedRanks& ranks) {
  while (makings[left].time != 0 || makings[right].time != 0) {
    // Of equal pairs the leftmost merges first.
    const bool left_is_later = makings[left].time > makings[right].time;
    const std::uint32_t too_late = left_is_later ? makings[left].time - 1 : makings[right].time;
    left = left_is_later ? makings[left].right : left;
    right = left_is_later ? right : makings[right].left;
    if (ranks.rank(left, right) < too_late) return false;
  }
  return true;
}

}  // namespace

std::vector<Merge> find_live_merges(const Vocabulary& vocabulary, std::span<const Merge> list,
                                    const SplitToken& split) {
  const ProbedRanks ranks(list);
  std::vector<OrderedMaking> makings(vocabulary.id_limit());
  const auto is_known = [&](TokenId id) { return makings[id].time != OrderedMaking::kUnknown; };
  Buffer<WordToken> tokens;
  vocabulary.for_each([&](std::string_view token, TokenId id) {
    if (token.empty() || token.size() != utf8::size_from_lead(token[0])) return;
    tokens.clear();
    split(token, tokens);
    if (tokens.size() == 1 && tokens[0].id == id) makings[id].time = 0;
  });

  std::vector<bool> is_live(list.size());
  for (std::uint32_t rank = 0; rank < list.size(); ++rank) {
    const auto [left, right, result] = list[rank];
    if (is_known(result) || !is_known(left) || !is_known(right)) continue;
    if (!stay_apart(left, right, makings, ranks) || ranks.rank(left, right) != rank) continue;
    makings[result] = {rank + 1, left, right};
    is_live[rank] = true;
  }

  // The few that are left are simply merged.
  ModelScratch scratch;
  vocabulary.for_each([&](std::string_view token, TokenId id) {
    if (is_known(id)) return;
    tokens.clear();
    split(token, tokens);
    const std::uint32_t last_rank = merge_word(ranks, tokens, scratch);
    if (tokens.size() == 1 && last_rank != PairRanks::kNoRank) is_live[last_rank] = true;
  });

  std::vector<Merge> live;
  live.reserve(std::min<std::size_t>(list.size(), vocabulary.id_limit()));
  for (std::size_t rank = 0; rank < list.size(); ++rank) {
    if (is_live[rank]) live.push_back(list[rank]);
  }
  return live;
}

}  // namespace tokserve::tokenizers

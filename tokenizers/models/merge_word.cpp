#include "tokenizers/models/merge_word.hpp"

#include <algorithm>
#include <array>

#include "tokenizers/models/probed_ranks.hpp"

namespace tokserve::tokenizers {
namespace {

constexpr std::size_t kShortWord = 48;
constexpr std::uint32_t kNoRank = PairRanks::kNoRank;

// Finds the least of many values as they change. Unlike a heap it keeps neighbours together, so
// a sweep along a long word stays in the cache.
class Tournament {
 public:
  Tournament(Buffer<std::uint64_t>& storage, std::size_t size) : nodes_(storage), size_(size) {
    nodes_.resize(2 * size);
  }

  // Set every leaf, then build().
  std::uint64_t& leaf(std::size_t i) noexcept { return nodes_[size_ + i]; }
  void build() noexcept {
    for (std::size_t node = size_ - 1; node > 0; --node) {
      nodes_[node] = std::min(nodes_[2 * node], nodes_[2 * node + 1]);
    }
  }

  [[nodiscard]] std::uint64_t least() const noexcept { return nodes_[1]; }
  void set(std::size_t i, std::uint64_t value) noexcept {
    for (std::size_t node = size_ + i; nodes_[node] != value; node /= 2) {
      nodes_[node] = value;
      if (node == 1) break;
      value = std::min(value, nodes_[node ^ 1U]);
    }
  }

 private:
  Buffer<std::uint64_t>& nodes_;
  std::size_t size_;
};

// Keeps the tokens that the chain of `next` reaches, each grown over those that it took in.
template <typename Next>
void keep_merged(Buffer<WordToken>& tokens, Next next) {
  WordToken* kept = tokens.data();
  for (std::size_t i = 0; i < tokens.size(); i = next(i)) {
    *kept++ = {tokens[i].id, {tokens[i].span.begin, tokens[next(i) - 1].span.end}};
  }
  tokens.set_end(kept);
}

// A scan for the best pair beats any queue on a short word.
std::uint32_t merge_short(const auto& ranks, Buffer<WordToken>& tokens) {
  const auto size = static_cast<std::uint32_t>(tokens.size());
  std::array<std::uint32_t, kShortWord> pairs;  // The rank above the position of the left token.
  std::array<std::uint8_t, kShortWord + 1> previous;
  std::array<std::uint8_t, kShortWord> next;
  const auto ranked = [&](std::uint32_t i) {
    return next[i] < size ? ranks.rank(tokens[i].id, tokens[next[i]].id) << 8U | i : UINT32_MAX;
  };
  for (std::uint32_t i = 0; i < size; ++i) {
    previous[i + 1] = static_cast<std::uint8_t>(i);
    next[i] = static_cast<std::uint8_t>(i + 1);
    pairs[i] = ranked(i);
  }
  std::uint32_t last_rank = kNoRank;
  while (true) {
    std::uint32_t best = UINT32_MAX;
    for (std::uint32_t i = 0; i < size; ++i) best = std::min(best, pairs[i]);
    if (best >> 8U >= kNoRank) break;
    const auto i = static_cast<std::uint8_t>(best);
    last_rank = best >> 8U;
    tokens[i].id = ranks.result(last_rank);
    pairs[next[i]] = UINT32_MAX;
    next[i] = next[next[i]];
    previous[next[i]] = i;
    pairs[i] = ranked(i);
    if (i > 0) pairs[previous[i]] = ranked(previous[i]);
  }
  keep_merged(tokens, [&](std::size_t i) -> std::size_t { return next[i]; });
  return last_rank;
}

std::uint32_t merge_long(const auto& ranks, Buffer<WordToken>& tokens, ModelScratch& scratch) {
  const auto size = static_cast<std::uint32_t>(tokens.size());
  Buffer<ModelScratch::Link>& links = scratch.links;
  links.resize(size + 1);
  Tournament pairs(scratch.ranked_pairs, size);
  const auto ranked = [&](std::uint32_t i) {
    const std::uint32_t next = links[i].next;
    const std::uint32_t found = next < size ? ranks.rank(tokens[i].id, tokens[next].id) : kNoRank;
    return found == kNoRank ? UINT64_MAX : std::uint64_t{found} << 32U | i;
  };
  for (std::uint32_t i = 0; i < size; ++i) {
    links[i] = {i - 1, i + 1};
    pairs.leaf(i) = ranked(i);
  }
  pairs.build();
  std::uint32_t last_rank = kNoRank;
  while (pairs.least() != UINT64_MAX) {
    const auto i = static_cast<std::uint32_t>(pairs.least());
    last_rank = static_cast<std::uint32_t>(pairs.least() >> 32U);
    tokens[i].id = ranks.result(last_rank);
    pairs.set(links[i].next, UINT64_MAX);
    links[i].next = links[links[i].next].next;
    links[links[i].next].previous = i;
    if (i > 0) pairs.set(links[i].previous, ranked(links[i].previous));
    pairs.set(i, ranked(i));
  }
  keep_merged(tokens, [&](std::size_t i) -> std::size_t { return links[i].next; });
  return last_rank;
}

std::uint32_t merge_any(const auto& ranks, Buffer<WordToken>& tokens, ModelScratch& scratch) {
  if (tokens.size() < 2) return kNoRank;
  return tokens.size() <= kShortWord ? merge_short(ranks, tokens)
                                     : merge_long(ranks, tokens, scratch);
}

}  // namespace

std::uint32_t merge_word(const PairRanks& ranks, Buffer<WordToken>& tokens, ModelScratch& scratch) {
  return merge_any(ranks.view(), tokens, scratch);
}

std::uint32_t merge_word(const ProbedRanks& ranks, Buffer<WordToken>& tokens,
                         ModelScratch& scratch) {
  return merge_any(ranks, tokens, scratch);
}

// Tokens are those of BPE exactly if BPE gives each two neighbours from their own symbols: the
// first merge across them would happen there too. So a window may start at the last token that was
// kept of the one before, and if it makes that token again, the two fit together.
bool merge_in_windows(const PairRanks& ranks, Buffer<TokenId>& symbols, std::size_t first,
                      ModelScratch& scratch, std::size_t window) {
  Buffer<WordToken>& tokens = scratch.merged;
  TokenId* out = symbols.data() + first;
  Span joint = Span::of(first, first);  // The symbols of that token.
  while (joint.end < symbols.size()) {
    const std::size_t end = std::min(joint.begin + window, symbols.size());
    tokens.clear();
    for (std::size_t i = joint.begin; i < end; ++i)
      tokens.push_back({symbols[i], Span::of(i, i + 1)});
    merge_word(ranks, tokens, scratch);
    if (joint.size() > 0 && tokens[0].span != joint) return false;

    // Those near the end may yet change with what follows.
    while (end < symbols.size() && tokens.size() > 1 && tokens.back().span.end > end - window / 8)
      tokens.pop_back();
    if (end < symbols.size() && tokens.size() == 1) return false;
    joint = tokens.back().span;
    if (end < symbols.size()) tokens.pop_back();
    out = std::ranges::transform(tokens, out, &WordToken::id).out;
  }
  symbols.set_end(out);
  return true;
}

}  // namespace tokserve::tokenizers

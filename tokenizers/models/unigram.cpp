#include "tokenizers/models/unigram.hpp"

#include <algorithm>

#include "tokenizers/models/byte_tokens.hpp"
#include "tokenizers/support/trie.hpp"

namespace tokserve {
namespace {

constexpr double kUnknownPenalty = 10;

class Unigram final : public TokenModel {
 public:
  Unigram(Vocabulary pieces, std::vector<double> scores, std::optional<TokenId> unknown,
          bool byte_fallback)
      : TokenModel(std::move(pieces)),
        trie_(vocabulary().trie()),
        scores_(std::move(scores)),
        unknown_(unknown),
        unknown_score_(scores_.empty() ? 0 : std::ranges::min(scores_) - kUnknownPenalty),
        byte_tokens_(vocabulary(), byte_fallback) {}

  [[nodiscard]] std::string_view family() const noexcept override { return "Unigram"; }
  [[nodiscard]] std::size_t first_added_id() const noexcept override { return scores_.size(); }
  [[nodiscard]] std::optional<TokenId> id_spelled_by_text() const noexcept override {
    return unknown_;
  }

  void encode(std::string_view word, ModelScratch& scratch,
              Buffer<WordToken>& tokens) const override {
    const Buffer<Path>& best = scratch.paths;
    find_best_paths(word, scratch.paths);
    for (std::size_t end = word.size(); end > 0;) {
      std::size_t begin = end - best[end].size;
      if (best[end].id != unknown_) {
        tokens.push_back({best[end].id, Span::of(begin, end)});
      } else {
        while (begin > 0 && best[begin].id == unknown_) begin -= best[begin].size;
        add_unknown_backward(word, Span::of(begin, end), tokens);
      }
      end = begin;
    }
    std::ranges::reverse(tokens);
  }

 private:
  using Path = ModelScratch::Path;

  // Viterbi. Only a strictly better score replaces a path, so of equals the earliest start wins.
  void find_best_paths(std::string_view word, Buffer<Path>& best) const {
    best.resize(word.size() + 1);
    std::ranges::fill(best, Path{});
    for (std::size_t begin = 0; begin < word.size();) {
      const std::uint32_t character = utf8::size_from_lead(word[begin]);
      Path* const here = &best[begin];
      bool has_character = false;
      trie_.for_each_prefix(word.substr(begin), [&](Trie::Match piece) {
        const double score = scores_[piece.value] + here->score;
        if (Path& path = here[piece.size]; path.size == 0 || score > path.score) {
          path = {score, static_cast<std::uint32_t>(piece.size), piece.value};
        }
        has_character = has_character || piece.size == character;
      });
      const double score = unknown_score_ + here->score;
      if (Path& path = here[character]; !has_character && (path.size == 0 || score > path.score)) {
        path = {score, character, unknown_or_throw(unknown_)};
      }
      begin += character;
    }
  }

  // Each byte that an unknown stretch falls back to has the offset of the whole stretch.
  void add_unknown_backward(std::string_view word, Span span, Buffer<WordToken>& tokens) const {
    const std::string_view text = word.substr(span.begin, span.size());
    const auto id = vocabulary().find(text);
    if (id || !byte_tokens_.cover(text)) {
      tokens.push_back({id ? *id : unknown_or_throw(unknown_), span});
      return;
    }
    for (std::size_t i = text.size(); i-- > 0;) tokens.push_back({byte_tokens_[text[i]], span});
  }

  Trie trie_;
  std::vector<double> scores_;
  std::optional<TokenId> unknown_;
  double unknown_score_;
  ByteTokens byte_tokens_;
};

}  // namespace

ModelPtr make_unigram(Vocabulary pieces, std::vector<double> scores, std::optional<TokenId> unknown,
                      bool byte_fallback) {
  return std::make_unique<Unigram>(std::move(pieces), std::move(scores), unknown, byte_fallback);
}

}  // namespace tokserve

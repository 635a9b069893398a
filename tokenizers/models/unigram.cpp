#include "tokenizers/models/unigram.hpp"

#include <algorithm>

#include "base/trie.hpp"
#include "tokenizers/support/table_archive.hpp"

namespace tokserve::tokenizers {
namespace {

constexpr double kUnknownPenalty = 10;

class Unigram final : public UnigramModel {
 public:
  explicit Unigram(UnigramDefinition definition)
      : UnigramModel(std::move(definition)), trie_(vocabulary().trie()) {}
  Unigram(Vocabulary vocabulary, TableReader& in) : UnigramModel(std::move(vocabulary), in) {
    tables(*this, in);
  }

  [[nodiscard]] Kind kind() const noexcept override { return Kind::kUnigram; }
  void store(TableWriter& out) const override {
    UnigramModel::store(out);
    tables(*this, out);
  }

  void encode(std::string_view word, ModelScratch& scratch,
              Buffer<WordToken>& tokens) const override {
    const Buffer<Path>& best = scratch.paths;
    find_best_paths(word, scratch.paths);
    for (std::size_t end = word.size(); end > 0;) {
      std::size_t begin = end - best[end].size;
      if (best[end].id != unknown()) {
        tokens.push_back({best[end].id, Span::of(begin, end)});
      } else {
        while (begin > 0 && best[begin].id == unknown()) begin -= best[begin].size;
        add_unknown_backward(word, Span::of(begin, end), true, tokens);
      }
      end = begin;
    }
    std::ranges::reverse(tokens);
  }

 private:
  static void tables(auto& self, auto& archive) { archive(self.trie_); }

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
        const double score = scores()[piece.value] + here->score;
        if (Path& path = here[piece.size]; path.size == 0 || score > path.score) {
          path = {score, static_cast<std::uint32_t>(piece.size), piece.value};
        }
        has_character = has_character || piece.size == character;
      });
      const double score = unknown_score() + here->score;
      if (Path& path = here[character]; !has_character && (path.size == 0 || score > path.score)) {
        path = {score, character, unknown_or_throw(unknown())};
      }
      begin += character;
    }
  }

  Trie trie_;
};

}  // namespace

UnigramModel::UnigramModel(UnigramDefinition definition)
    : TokenModel(std::move(definition.pieces)),
      scores_(std::move(definition.scores)),
      unknown_(definition.unknown),
      unknown_score_(scores_.empty() ? 0 : std::ranges::min(scores_) - kUnknownPenalty),
      byte_tokens_(vocabulary(), definition.byte_fallback) {}

UnigramModel::UnigramModel(Vocabulary vocabulary, TableReader& in)
    : TokenModel(std::move(vocabulary)) {
  tables(*this, in);
}

void UnigramModel::store(TableWriter& out) const { tables(*this, out); }

std::optional<TokenId> UnigramModel::id_of_unknown(std::string_view text, bool may_be_piece) const {
  if (const auto id = may_be_piece ? vocabulary().find(text) : std::nullopt) return id;
  if (byte_tokens_.cover(text)) return std::nullopt;
  return unknown_or_throw(unknown_);
}

// Each byte that an unknown stretch falls back to has the offset of the whole stretch.
void UnigramModel::add_unknown_backward(std::string_view word, Span span, bool may_be_piece,
                                        Buffer<WordToken>& tokens) const {
  const std::string_view text = word.substr(span.begin, span.size());
  if (const auto id = id_of_unknown(text, may_be_piece)) {
    tokens.push_back({*id, span});
    return;
  }
  for (std::size_t i = text.size(); i-- > 0;) tokens.push_back({byte_tokens_[text[i]], span});
}

ModelPtr make_unigram(UnigramDefinition definition) {
  return std::make_unique<Unigram>(std::move(definition));
}

ModelPtr restore_unigram(Vocabulary vocabulary, TableReader& in) {
  return std::make_unique<Unigram>(std::move(vocabulary), in);
}

}  // namespace tokserve::tokenizers

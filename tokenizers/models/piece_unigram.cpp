#include "tokenizers/models/piece_unigram.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <span>
#include <utility>

#include "base/trie.hpp"

namespace tokserve::tokenizers {
namespace {

class PieceUnigram final : public PieceUnigramModel {
 public:
  PieceUnigram(const PieceDefinition& definition, const Scores& scores)
      : PieceUnigramModel(definition, scores),
        scores_(scores.of_pieces),
        unknown_score_(scores.of_unknown) {
    std::vector<Trie::Entry> entries;
    vocabulary().for_each([&](std::string_view piece, TokenId id) {
      if (definition.is_text(id)) entries.push_back({piece, id});
    });
    trie_ = Trie(std::move(entries));
  }
  PieceUnigram(Vocabulary vocabulary, TableReader& in)
      : PieceUnigramModel(std::move(vocabulary), in) {
    tables(*this, in);
  }

  [[nodiscard]] Kind kind() const noexcept override { return Kind::kPieceUnigram; }
  void store(TableWriter& out) const override {
    PieceUnigramModel::store(out);
    tables(*this, out);
  }

  void encode(std::string_view word, ModelScratch& scratch,
              Buffer<WordToken>& tokens) const override {
    Buffer<Path>& best = scratch.paths;
    best.resize(word.size() + 1);
    std::ranges::fill(best, Path{});
    if (running_score() != nullptr) {
      best[0].score = scratch.running_score;
      find_best_paths<float>(word, best);
      scratch.running_score = static_cast<float>(best.back().score);
      // It does not keep the range, and this one lets nothing be cached.
      scratch.lowest_score = -RunningScore::kRestart;
      scratch.highest_score = RunningScore::kRestart;
    } else {
      find_best_paths<double>(word, best);
    }
    for (std::size_t end = word.size(); end > 0; end -= best[end].size) {
      const Span span = Span::of(end - best[end].size, end);
      if (best[end].id != kNoToken) {
        tokens.push_back({best[end].id, span});
      } else {
        add_unknown_backward(word, span, /*counts_runs=*/false, tokens);
      }
    }
    std::ranges::reverse(tokens);
  }

  // With a running score, it cannot tell which words are safe to cache.
  void encode_all(WordBatch& batch, ModelScratch& scratch) const override {
    if (running_score() == nullptr) return TokenModel::encode_all(batch, scratch);
    batch.ends.resize(batch.words.size());
    std::ranges::fill(batch.ends, 0);
  }

 private:
  using Path = ModelScratch::Path;

  static void tables(auto& self, auto& archive) {
    archive(self.scores_, self.unknown_score_, self.trie_);
  }

  // Viterbi. Only a strictly better score replaces a path, so of equals the earliest start wins.
  template <typename Sum>
  void find_best_paths(std::string_view word, std::span<Path> best) const {
    std::size_t furthest = 0;
    for (std::size_t begin = 0; begin < word.size(); begin += utf8::size_from_lead(word[begin])) {
      const auto offset = static_cast<Sum>(best[begin].score);
      if (running_score() != nullptr && std::abs(offset) > RunningScore::kRestart) {
        for (Path& path : best.subspan(begin, furthest + 1 - begin))
          path.score = static_cast<Sum>(path.score) - offset;
        best[begin].score = 0;
      }
      const auto offer = [&](std::size_t size, TokenId id, double piece_score) {
        const Sum score = static_cast<Sum>(piece_score) + static_cast<Sum>(best[begin].score);
        if (Path& path = best[begin + size]; path.size == 0 || score > path.score)
          path = {score, static_cast<std::uint32_t>(size), id};
        furthest = std::max(furthest, begin + size);
      };
      const std::size_t character = utf8::size_from_lead(word[begin]);
      bool has_character = false;
      trie_.for_each_prefix(word.substr(begin), [&](Trie::Match piece) {
        offer(piece.size, piece.value, scores_[piece.value]);
        has_character = has_character || piece.size == character;
      });
      if (!has_character) offer(character, kNoToken, unknown_score_);
    }
  }

  std::vector<double> scores_;
  float unknown_score_ = 0;
  Trie trie_;
};

}  // namespace

PieceUnigramModel::Scores::Scores(const PieceDefinition& definition)
    : of_pieces(definition.scores.size(), -std::numeric_limits<double>::infinity()) {
  constexpr float kPenalty = 10;
  constexpr double kBonusPerByte = 0.1;
  float lowest = std::numeric_limits<float>::max();
  definition.pieces.for_each([&](std::string_view piece, TokenId id) {
    const float score = definition.scores[id];
    if (definition.types[id] == PieceType::kNormal) lowest = std::min(lowest, score);
    if (!definition.is_text(id)) return;
    const auto bonus = static_cast<float>(kBonusPerByte * static_cast<double>(piece.size() - 1));
    of_pieces[id] = definition.types[id] == PieceType::kUserDefined ? bonus : score;
  });
  of_unknown = definition.unknown_score.value_or(lowest - kPenalty);
}

PieceUnigramModel::PieceUnigramModel(const PieceDefinition& definition, const Scores& scores)
    : PieceModel(definition) {
  if (definition.algorithm != PieceDefinition::Algorithm::kUnigram) return;
  std::vector<float> added(scores.of_pieces.size(), scores.of_unknown);
  for (TokenId id = 0; id < added.size(); ++id) {
    if (definition.is_text(id)) added[id] = static_cast<float>(scores.of_pieces[id]);
  }
  // A character that falls back counts once, at its first byte.
  for (std::size_t byte = 0x80; falls_back() && byte < 0xC0; ++byte)
    added[byte_tokens().ids()[byte]] = 0;
  running_.emplace(std::move(added), unknown());
}

PieceUnigramModel::PieceUnigramModel(Vocabulary vocabulary, TableReader& in)
    : PieceModel(std::move(vocabulary), in) {
  in(running_);
}

void PieceUnigramModel::store(TableWriter& out) const {
  PieceModel::store(out);
  out(running_);
}

void PieceUnigramModel::add_unknown_backward(std::string_view word, Span character,
                                             bool counts_runs, Buffer<WordToken>& tokens) const {
  if (falls_back()) {
    for (std::uint32_t i = character.end; i-- > character.begin;)
      tokens.push_back({byte_tokens()[word[i]], {i, i + 1}});
    return;
  }
  WordToken* const next = character.end < word.size() ? &tokens.back() : nullptr;
  if (next == nullptr || (next->id != unknown() && !(counts_runs && running_->is_run(next->id)))) {
    tokens.push_back({unknown(), character});
    return;
  }
  next->span.begin = character.begin;
  if (counts_runs) next->id = running_->one_longer(next->id);
}

ModelPtr make_piece_unigram(const PieceDefinition& definition) {
  return std::make_unique<PieceUnigram>(definition, PieceUnigramModel::Scores(definition));
}

ModelPtr restore_piece_unigram(Vocabulary vocabulary, TableReader& in) {
  return std::make_unique<PieceUnigram>(std::move(vocabulary), in);
}

}  // namespace tokserve::tokenizers

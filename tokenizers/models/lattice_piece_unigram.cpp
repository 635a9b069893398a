// The words of a batch are searched with exact sums. Rounding could make another path win only
// where it rejoins the best one, and only if it is behind by less than the two have rounded since
// they parted. A word with such a place is a close call, and gets no tokens for the cache.

#include "tokenizers/models/lattice_piece_unigram.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <utility>

namespace tokserve::tokenizers {
namespace {

// The last place up to `place` that every path through the word passes.
std::size_t last_bottleneck(const Lattice& lattice, std::size_t first, std::size_t place) noexcept {
  for (std::size_t start = place; start > first;) {
    --start;
    if (place - start >= PathSearch::kLongestPiece) break;
    if (start + lattice.reaches[start] > place) place = start;
  }
  return place;
}

// For a place on the best path through the word that starts at `first`.
bool is_close_call(const Lattice& lattice, std::size_t first, std::size_t place) noexcept {
  const double lead = lattice.best_scores[place] - lattice.runners_up[place];
  const auto could_be_lost_since = [&](std::size_t parting) {
    // Each of the two paths makes at most one addition for each character.
    return lead <= 2 * RunningScore::kRounding * static_cast<double>(place - parting);
  };
  return could_be_lost_since(first) &&
         could_be_lost_since(last_bottleneck(lattice, first, lattice.begin_of(place)));
}

class LatticePieceUnigram final : public PieceUnigramModel {
 public:
  LatticePieceUnigram(const PieceDefinition& definition, const Scores& scores,
                      std::optional<WordMarking> marking)
      : PieceUnigramModel(definition, scores),
        search_({vocabulary(), scores.of_pieces, kNoToken, scores.of_unknown}, marking) {}
  LatticePieceUnigram(Vocabulary vocabulary, TableReader& in)
      : PieceUnigramModel(std::move(vocabulary), in) {
    in(search_);
  }

  [[nodiscard]] Kind kind() const noexcept override { return Kind::kLatticePieceUnigram; }
  void store(TableWriter& out) const override {
    PieceUnigramModel::store(out);
    out(search_);
  }

  void encode(std::string_view word, ModelScratch& scratch,
              Buffer<WordToken>& tokens) const override {
    if (running_score() != nullptr) {
      scratch.running_score = search_.find_from(scratch.running_score, word, scratch.lattice);
      const auto [lowest, highest] = std::ranges::minmax(
          std::span(scratch.lattice.best_scores).first(scratch.lattice.separators[0] + 1));
      scratch.lowest_score = static_cast<float>(lowest);
      scratch.highest_score = static_cast<float>(highest);
    } else {
      search_.find({&word, 1}, scratch.lattice);
    }
    add_path_backward(word, 0, scratch.lattice, /*for_any_score=*/false, tokens);
    std::ranges::reverse(tokens);
  }

  [[nodiscard]] bool append_ids(std::string_view word, ModelScratch& scratch,
                                Buffer<TokenId>& ids) const override {
    const std::size_t first = ids.size();
    float* const score = running_score() != nullptr ? &scratch.running_score : nullptr;
    search_.for_each_piece_backward(word, score, scratch.lattice, [&](TokenId id, Span bytes) {
      if (id != kNoToken) {
        ids.push_back(id);
      } else if (falls_back()) {
        for (std::size_t i = bytes.end; i-- > bytes.begin;) ids.push_back(byte_tokens()[word[i]]);
      } else if (ids.size() == first || ids.back() != unknown()) {
        ids.push_back(unknown());
      }
    });
    std::reverse(ids.begin() + first, ids.end());
    return true;
  }

  void encode_all(WordBatch& batch, ModelScratch& scratch) const override {
    const bool for_any_score = running_score() != nullptr;
    if (for_any_score) {
      search_.find_with_margins(batch.words, scratch.lattice);
    } else {
      search_.find(batch.words, scratch.lattice);
    }
    batch.fill_backward([&](std::size_t i) {
      add_path_backward(batch.words[i], i, scratch.lattice, for_any_score, batch.tokens);
    });
  }

 private:
  // For the lattice's word at `index`.
  void add_path_backward(std::string_view word, std::size_t index, const Lattice& lattice,
                         bool for_any_score, Buffer<WordToken>& tokens) const {
    const std::size_t first = lattice.first_place_of(index);
    const std::size_t tokens_before = tokens.size();
    const std::uint32_t* const bytes = lattice.bytes.data();
    for (std::size_t end = lattice.separators[index]; end > first;) {
      if (for_any_score && is_close_call(lattice, first, end)) return tokens.resize(tokens_before);
      const std::size_t begin = lattice.begin_of(end);
      if (const TokenId id = search_.id(lattice.last_arcs[end]); id != kNoToken) {
        // An added marker alone stands for the first byte.
        tokens.push_back({id, {bytes[begin], std::max(bytes[end], 1U)}});
      } else {
        add_unknown_backward(word, {bytes[begin], bytes[end]}, for_any_score, tokens);
      }
      end = begin;
    }
  }

  PathSearch search_;
};

}  // namespace

bool fits_lattice(const PieceDefinition& definition) {
  // With these, no sum short of a restart rounds by more than RunningScore::kRounding.
  const auto is_modest = [](double score) { return std::abs(score) < RunningScore::kRestart / 4; };
  const PieceUnigramModel::Scores scores(definition);
  for (TokenId id = 0; id < scores.of_pieces.size(); ++id) {
    if (definition.is_text(id) && !is_modest(scores.of_pieces[id])) return false;
  }
  return is_modest(scores.of_unknown) && PathSearch::has_short_pieces(definition.pieces) &&
         definition.pieces.id_limit() + RunningScore::kLongestRun < kIdLimit;
}

ModelPtr make_lattice_piece_unigram(const PieceDefinition& definition,
                                    std::optional<WordMarking> marking) {
  return std::make_unique<LatticePieceUnigram>(definition, PieceUnigramModel::Scores(definition),
                                               marking);
}

ModelPtr restore_lattice_piece_unigram(Vocabulary vocabulary, TableReader& in) {
  return std::make_unique<LatticePieceUnigram>(std::move(vocabulary), in);
}

}  // namespace tokserve::tokenizers

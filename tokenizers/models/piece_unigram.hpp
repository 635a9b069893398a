#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "tokenizers/models/piece_model.hpp"
#include "tokenizers/models/running_score.hpp"

namespace tokserve::tokenizers {

// All of SentencePiece's Unigram but the search for the best path.
class PieceUnigramModel : public PieceModel {
 public:
  void store(TableWriter& out) const override;

  [[nodiscard]] std::string_view family() const noexcept final { return "Unigram"; }
  [[nodiscard]] const RunningScore* running_score() const noexcept final {
    return running_ ? &*running_ : nullptr;
  }

  // What the search goes by.
  struct Scores {
    explicit Scores(const PieceDefinition& definition);

    std::vector<double> of_pieces;  // By id. It is minus infinity for one that is never made.
    float of_unknown;
  };

 protected:
  PieceUnigramModel(const PieceDefinition& definition, const Scores& scores);
  PieceUnigramModel(Vocabulary vocabulary, TableReader& in);

  // Appends the tokens for an unknown character, the last first, to those of the rest of its word.
  // With `counts_runs` they are for the cache, as RunningScore::add() takes them.
  void add_unknown_backward(std::string_view word, Span character, bool counts_runs,
                            Buffer<WordToken>& tokens) const;

 private:
  std::optional<RunningScore> running_;
};

// It takes any definition. lattice_piece_unigram.hpp has a faster one for the usual kind.
[[nodiscard]] ModelPtr make_piece_unigram(const PieceDefinition& definition);
[[nodiscard]] ModelPtr restore_piece_unigram(Vocabulary vocabulary, TableReader& in);

}  // namespace tokserve::tokenizers

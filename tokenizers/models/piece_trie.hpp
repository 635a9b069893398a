#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "base/pages.hpp"
#include "tokenizers/models/vocabulary.hpp"
#include "tokenizers/unicode/code_point_map.hpp"

namespace tokserve::tokenizers {

// The pieces of a Unigram model and their scores, as a double array with an edge for a character.
// Characters go by numbers, their symbols, and the node of each one alone is its symbol too.
class PieceTrie {
 public:
  using Node = std::uint32_t;
  static constexpr Node kForeign = 0;    // The symbol of the characters that no piece has,
  static constexpr Node kSeparator = 1;  // and one that no character has.
  static constexpr double kNoPiece = -std::numeric_limits<double>::infinity();

  struct Cell {
    double score;
    Node children;  // The child for a symbol is at children + symbol,
    Node parent;    // if that cell names this one as its parent.
  };

  PieceTrie() = default;  // To be read into.
  // A character that is no piece stands for `unknown`, with its score. A piece whose score is
  // kNoPiece is left out.
  PieceTrie(const Vocabulary& pieces, std::span<const double> scores, TokenId unknown,
            double unknown_score);

  [[nodiscard]] Node symbol(char32_t code) const noexcept { return symbols_[code]; }
  void read_as(char32_t code, char32_t other) { symbols_.set(code, symbols_[other]); }

  [[nodiscard]] const Cell* cells() const noexcept { return &cells_[0]; }
  [[nodiscard]] TokenId id(Node node) const noexcept { return ids_[node]; }

  static void tables(auto& self, auto& archive) { archive(self.symbols_, self.cells_, self.ids_); }

 private:
  class Builder;

  // Returns how many symbols there are.
  Node number_characters(const Vocabulary& pieces);

  CodePointMap<Node> symbols_;
  PageArray<Cell> cells_;
  PageArray<TokenId> ids_;
};

}  // namespace tokserve::tokenizers

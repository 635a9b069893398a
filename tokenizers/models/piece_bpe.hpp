#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tokenizers/models/piece_model.hpp"
#include "tokenizers/models/symbols.hpp"

namespace tokserve::tokenizers {

// SentencePiece's BPE. It has no list of merges: any two neighbours merge if they spell a piece.
// This takes any definition, and spaced_piece_bpe.hpp has a faster one for the usual kind.
class PieceBpe : public PieceModel {
 public:
  explicit PieceBpe(const PieceDefinition& definition);
  PieceBpe(Vocabulary vocabulary, TableReader& in);

  [[nodiscard]] Kind kind() const noexcept override { return Kind::kPieceBpe; }
  void store(TableWriter& out) const override;
  [[nodiscard]] std::string_view family() const noexcept final { return "BPE"; }

  void encode(std::string_view word, ModelScratch& scratch,
              Buffer<WordToken>& tokens) const override;

 protected:
  // The normal or unused piece that is spelled so, or kNoToken. Only these merge, or are merged to.
  [[nodiscard]] TokenId mergeable(std::string_view text) const noexcept;
  // The piece of the lowest rank is made first. Equal scores have equal ranks.
  [[nodiscard]] std::uint32_t rank(TokenId id) const noexcept { return ranks_[id]; }

 private:
  class Word;

  static void tables(auto& self, auto& archive) {
    archive(self.types_, self.ranks_, self.symbols_);
  }

  std::vector<PieceType> types_;
  std::vector<std::uint32_t> ranks_;
  Symbols symbols_;
};

}  // namespace tokserve::tokenizers

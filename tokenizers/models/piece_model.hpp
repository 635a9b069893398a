#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "tokenizers/models/byte_tokens.hpp"
#include "tokenizers/models/model.hpp"
#include "tokenizers/models/piece_definition.hpp"
#include "tokenizers/support/table_archive.hpp"

namespace tokserve::tokenizers {

// What SentencePiece's models share: an unknown character becomes its bytes if the model falls back
// to them, and else a run of such characters is one unknown token, spelled as the text.
class PieceModel : public TokenModel {
 public:
  void store(TableWriter& out) const override { tables(*this, out); }

  [[nodiscard]] std::size_t first_added_id() const noexcept final {
    return vocabulary().id_limit();
  }
  [[nodiscard]] std::optional<TokenId> unknown_id() const noexcept final {
    return unknown_ != kNoToken ? std::optional(unknown_) : std::nullopt;
  }
  [[nodiscard]] std::optional<TokenId> id_spelled_by_text() const noexcept final {
    return falls_back_ ? std::nullopt : unknown_id();
  }

 protected:
  // The definition has an unknown piece or, with byte fallback, those of all bytes.
  explicit PieceModel(const PieceDefinition& definition)
      : TokenModel(definition.pieces),
        unknown_(definition.unknown().value_or(kNoToken)),
        falls_back_(definition.byte_fallback),
        byte_tokens_(vocabulary(), falls_back_) {}
  PieceModel(Vocabulary vocabulary, TableReader& in) : TokenModel(std::move(vocabulary)) {
    tables(*this, in);
  }

  [[nodiscard]] TokenId unknown() const noexcept { return unknown_; }
  [[nodiscard]] bool falls_back() const noexcept { return falls_back_; }
  [[nodiscard]] const ByteTokens& byte_tokens() const noexcept { return byte_tokens_; }

 private:
  static void tables(auto& self, auto& archive) {
    archive(self.unknown_, self.falls_back_, self.byte_tokens_);
  }

  TokenId unknown_ = kNoToken;
  bool falls_back_ = false;
  ByteTokens byte_tokens_;
};

}  // namespace tokserve::tokenizers

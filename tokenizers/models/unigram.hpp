#pragma once

#include <optional>
#include <vector>

#include "tokenizers/models/byte_tokens.hpp"
#include "tokenizers/models/model.hpp"

namespace tokserve::tokenizers {

struct UnigramDefinition {
  Vocabulary pieces;
  std::vector<double> scores;      // One for each id of `pieces`.
  std::optional<TokenId> unknown;  // One of those ids.
  bool byte_fallback = false;
};

// All of a Unigram model but the search for the best path.
class UnigramModel : public TokenModel {
 public:
  explicit UnigramModel(UnigramDefinition definition);
  UnigramModel(Vocabulary vocabulary, TableReader& in);

  void store(TableWriter& out) const override;

  [[nodiscard]] std::string_view family() const noexcept final { return "Unigram"; }
  [[nodiscard]] std::size_t first_added_id() const noexcept final { return scores_.size(); }
  [[nodiscard]] std::optional<TokenId> id_spelled_by_text() const noexcept final {
    return unknown_;
  }
  [[nodiscard]] std::optional<TokenId> unknown_id() const noexcept final { return unknown_; }

 protected:
  [[nodiscard]] const std::vector<double>& scores() const noexcept { return scores_; }
  [[nodiscard]] std::optional<TokenId> unknown() const noexcept { return unknown_; }
  [[nodiscard]] double unknown_score() const noexcept { return unknown_score_; }

  // The token for a stretch of unknown ones, or none if it falls back to its bytes.
  [[nodiscard]] std::optional<TokenId> id_of_unknown(std::string_view text,
                                                     bool may_be_piece) const;
  [[nodiscard]] const ByteTokens& byte_tokens() const noexcept { return byte_tokens_; }
  // Appends the tokens for a stretch of unknown ones, the last first.
  void add_unknown_backward(std::string_view word, Span span, bool may_be_piece,
                            Buffer<WordToken>& tokens) const;

 private:
  static void tables(auto& self, auto& archive) {
    archive(self.scores_, self.unknown_, self.unknown_score_, self.byte_tokens_);
  }

  std::vector<double> scores_;
  std::optional<TokenId> unknown_;
  double unknown_score_ = 0;
  ByteTokens byte_tokens_;
};

[[nodiscard]] ModelPtr make_unigram(UnigramDefinition definition);
[[nodiscard]] ModelPtr restore_unigram(Vocabulary vocabulary, TableReader& in);

}  // namespace tokserve::tokenizers

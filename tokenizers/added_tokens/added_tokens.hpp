#pragma once

#include <string_view>
#include <vector>

#include "tokenizers/added_tokens/added_token.hpp"
#include "tokenizers/added_tokens/token_finder.hpp"
#include "tokenizers/models/model.hpp"
#include "tokenizers/normalizers/normalizer.hpp"

namespace tokserve::tokenizers {

// A tokenizer's added tokens, numbered as the reference numbers them: the ids that the file
// declares are ignored, and a token that the model lacks gets the next free one. The exception is
// a token that `keeps_id`.
class AddedTokens {
 public:
  // Throws LoadError.
  AddedTokens(std::vector<AddedToken> declared, TokenSearch search, const TokenModel& model,
              const Normalizers& normalizers, Kernel kernel);
  AddedTokens(const AddedTokens&) = delete;
  AddedTokens& operator=(const AddedTokens&) = delete;

  [[nodiscard]] const std::vector<AddedToken>& all() const noexcept { return tokens_; }  // By id.
  [[nodiscard]] const AddedToken* find(TokenId id) const noexcept;
  [[nodiscard]] const AddedToken* find(std::string_view content) const noexcept;

  [[nodiscard]] const TokenFinder& in_raw_text() const noexcept { return in_raw_text_; }
  [[nodiscard]] const TokenFinder& in_normalized_text() const noexcept {
    return in_normalized_text_;
  }

 private:
  [[nodiscard]] TokenFinder finder(bool normalized, TokenSearch search, Kernel kernel) const;

  std::vector<AddedToken> tokens_;
  Vocabulary places_;  // Of each content in tokens_.
  TokenFinder in_raw_text_;
  TokenFinder in_normalized_text_;
};

}  // namespace tokserve::tokenizers

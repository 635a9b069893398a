#pragma once

#include <string_view>
#include <vector>

#include "tokenizers/added_tokens/added_token.hpp"
#include "tokenizers/formats/gguf/metadata.hpp"
#include "tokenizers/models/piece_definition.hpp"
#include "tokenizers/models/vocabulary.hpp"

namespace tokserve::tokenizers::gguf {

// The file's tokens, with the types that llama.cpp gives them.
struct TokenList {
  Vocabulary vocabulary;  // No string comes twice.
  std::vector<PieceType> types;
  // Control and unknown tokens, and those that llama.cpp takes for control tokens by their names.
  std::vector<bool> is_special;

  [[nodiscard]] TokenId size() const noexcept { return static_cast<TokenId>(types.size()); }
  [[nodiscard]] std::string_view text(TokenId id) const noexcept { return *vocabulary.token(id); }
  // Whether it is found in the text before the model sees that.
  [[nodiscard]] bool is_added(TokenId id) const noexcept {
    return is_special[id] || types[id] == PieceType::kUserDefined;
  }
};

// Throws LoadError.
[[nodiscard]] TokenList read_token_list(const Metadata& metadata);

[[nodiscard]] std::vector<AddedToken> read_added_tokens(const Metadata& metadata,
                                                        const TokenList& tokens);

}  // namespace tokserve::tokenizers::gguf

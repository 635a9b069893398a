#pragma once

#include <string>

#include "tokenizers/tokenizer.hpp"

namespace tokserve::tokenizers {

// The bytes that a token stands for, whatever its neighbours are: the byte-level alphabet is
// undone, a space marker is a space, <0x0A> is that byte, and a WordPiece word starts with a
// space. A special token is spelled out. They need not be valid UTF-8, and an id outside the
// vocabulary has none.
[[nodiscard]] std::string token_piece(const Tokenizer& tokenizer, TokenId id);

[[nodiscard]] bool is_special_token(const Tokenizer& tokenizer, TokenId id) noexcept;

}  // namespace tokserve::tokenizers

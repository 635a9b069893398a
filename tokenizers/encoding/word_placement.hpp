#pragma once

#include <cstdint>
#include <string_view>

#include "tokenizers/encoding/context.hpp"

// One word at a time through the word stages and the model, without the cache.
namespace tokserve::tokenizers {

// Appends the word's tokens to `tokens`. Their spans mean nothing.
void encode_word(const EncodeContext& context, std::string_view word, Buffer<WordToken>& tokens);

// The same for ids alone, which take far less scratch on a long word.
void append_word_ids(const EncodeContext& context, std::string_view word, Buffer<TokenId>& ids);

// Fills Workspace::placed_tokens, and returns how many words the stages made of it. If the context
// spells, it records the spellings for these tokens as the next of the output.
std::uint32_t place_word(const EncodeContext& context, std::string_view word);

}  // namespace tokserve::tokenizers

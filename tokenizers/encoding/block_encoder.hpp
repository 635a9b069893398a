#pragma once

#include <cstdint>
#include <string_view>

#include "tokenizers/encoding/context.hpp"
#include "tokenizers/encoding/cuts.hpp"

namespace tokserve::tokenizers {

// How far the encoding of a text has come. The counts are kept only if the context tracks.
struct TextCursor {
  Cut cut;
  std::uint32_t characters = 0;
  std::uint32_t words = 0;
  float running_score = 0;  // As in ModelScratch.
};

// Appends the tokens of the text from the cursor to `end`, with offsets in characters, and moves
// the cursor there.
void encode_block(const EncodeContext& context, std::string_view text, Cut end, TextCursor& cursor);

}  // namespace tokserve::tokenizers

#pragma once

#include <cstddef>
#include <cstdint>

#include "tokenizers/added_tokens/token_finder.hpp"
#include "tokenizers/models/model.hpp"
#include "tokenizers/pre_tokenizers/pre_tokenizer.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve {

// A token of a cached word. A word can be several for the word stages, which split it further.
struct PlacedToken {
  TokenId id;
  std::uint32_t first_byte;
  std::uint32_t last_byte;
  std::uint32_t word;
};

// What a Scratch holds, in the order that the stages use it.
struct Workspace {
  TextBuffer block;
  Buffer<Segment> raw_segments;
  TextBufferPair normalized;
  Buffer<Segment> normalized_segments;
  Pieces block_pieces;
  Buffer<Span> parts;
  Pieces word_pieces;
  ModelScratch model;
  Buffer<WordToken> word_tokens;
  Buffer<PlacedToken> placed_tokens;
  Buffer<std::uint32_t> packed_tokens;
  Buffer<std::uint32_t> character_at;

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    const auto sum = [](const auto&... all) { return (all.allocated_bytes() + ...); };
    return sizeof(Workspace) + sum(block, raw_segments, normalized, normalized_segments,
                                   block_pieces, parts, word_pieces, model, word_tokens,
                                   placed_tokens, packed_tokens, character_at);
  }
};

}  // namespace tokserve

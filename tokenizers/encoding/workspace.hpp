#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tokenizers/added_tokens/token_finder.hpp"
#include "tokenizers/encoding/word_table.hpp"
#include "tokenizers/models/model.hpp"
#include "tokenizers/pre_tokenizers/pre_tokenizer.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve::tokenizers {

// Parts of one word that wait for their lookup, or an added token that waits for its turn.
struct QueuedPiece {
  std::uint32_t parts;
  Span span;
  const AddedToken* token;
};

// Words are named by their place in the batch.
struct LookupScratch {
  static constexpr std::size_t kBatch = 2048;
  static constexpr unsigned kMissHashShift = 32 - 10;

  struct Miss {
    WordTable::Key key;
    std::uint16_t word;
  };
  struct Repeat {
    std::uint16_t word;
    std::uint16_t first;
  };

  Buffer<WordEntry> entries;
  Buffer<std::uint16_t> others;      // The words that are not in their home slots.
  Buffer<std::uint16_t> long_words;  // Those of them that are not their own keys.
  Buffer<WordTable::Key> keys;
  Buffer<Miss> misses;
  // By hash, a place in `misses`. It is never cleared, so what it says must be checked.
  std::array<std::uint16_t, std::size_t{1} << (32 - kMissHashShift)> latest_misses{};
  Buffer<Repeat> repeats;
  WordBatch batch;

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    const auto sum = [](const auto&... all) { return (all.allocated_bytes() + ...); };
    return sum(entries, others, long_words, keys, misses, repeats, batch);
  }
};

// What a Scratch holds, in the order that the stages use it.
struct Workspace {
  TextBuffer block;
  Buffer<Segment> raw_segments;
  TextBufferPair normalized;
  Buffer<Segment> normalized_segments;
  Pieces block_pieces;
  Buffer<Span> parts;
  Buffer<QueuedPiece> queue;
  LookupScratch lookup;
  Pieces word_pieces;
  ModelScratch model;
  Buffer<PlacedToken> placed_tokens;
  Buffer<std::uint32_t> close_call;
  Buffer<std::uint32_t> character_at;

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    const auto sum = [](const auto&... all) { return (all.allocated_bytes() + ...); };
    return sizeof(Workspace) + sum(block, raw_segments, normalized, normalized_segments,
                                   block_pieces, parts, queue, lookup, word_pieces, model,
                                   placed_tokens, close_call, character_at);
  }
};

}  // namespace tokserve::tokenizers

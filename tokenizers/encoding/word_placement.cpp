#include "tokenizers/encoding/word_placement.hpp"

namespace tokserve::tokenizers {
namespace {

// Calls visit(piece) for each piece that the word stages make.
template <typename Visit>
void for_each_piece(const EncodeContext& context, std::string_view word, Visit visit) {
  if (context.pipeline.word_stages.empty()) {
    visit(TextView{word});
    return;
  }
  Pieces& pieces = context.workspace.word_pieces;
  pieces.start(TextView{word});
  PreTokenizerCall call;
  call.track_origins = context.tracks;
  for (const PreTokenizerPtr& stage : context.pipeline.word_stages) stage->apply(pieces, call);
  for (const Span piece : pieces.spans) visit(pieces.text.slice(piece));
}

// `tokens` is empty.
void encode_piece(const EncodeContext& context, const TextView& piece, Buffer<WordToken>& tokens) {
  if (piece.size() > WordTable::kLongestWord && context.pipeline.model->works_on_each_byte()) {
    // The most that any model takes for each byte in `loadtest/run scaling`.
    context.expect_scratch(piece.size(), context.tracks ? 80 : 44);
  }
  context.pipeline.model->encode(piece.bytes, context.workspace.model, tokens);
}

}  // namespace

void encode_word(const EncodeContext& context, std::string_view word, Buffer<WordToken>& tokens) {
  for_each_piece(context, word, [&](const TextView& piece) {
    if (tokens.empty()) {
      encode_piece(context, piece, tokens);  // A giant word is spared a copy.
      return;
    }
    Buffer<WordToken>& more = context.workspace.model.tokens;
    more.clear();
    encode_piece(context, piece, more);
    tokens.append(more);
  });
}

std::uint32_t place_word(const EncodeContext& context, std::string_view word) {
  Buffer<WordToken>& tokens = context.workspace.model.tokens;
  Buffer<PlacedToken>& placed = context.workspace.placed_tokens;
  placed.clear();
  const auto spelled_id =
      context.spells ? context.pipeline.model->id_spelled_by_text() : std::nullopt;
  std::uint32_t words = 0;
  for_each_piece(context, word, [&](const TextView& piece) {
    tokens.clear();
    encode_piece(context, piece, tokens);
    for (const auto [id, span] : tokens) {
      if (id == spelled_id) {
        context.tokens.spellings.push_back(
            {context.tokens.size() + placed.size(),
             std::string(piece.bytes.substr(span.begin, span.size()))});
      }
      placed.push_back({id, piece.origin(span.begin), piece.origin(span.end - 1), words});
    }
    ++words;
  });
  return words;
}

}  // namespace tokserve::tokenizers

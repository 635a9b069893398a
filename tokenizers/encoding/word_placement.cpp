#include "tokenizers/encoding/word_placement.hpp"

#include <algorithm>
#include <span>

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

// The tokens last until the next call.
std::span<const WordToken> encode_piece(const EncodeContext& context, const TextView& piece) {
  Buffer<WordToken>& tokens = context.workspace.model.tokens;
  tokens.clear();
  if (piece.size() > WordTable::kLongestWord && context.pipeline.model->works_on_each_byte()) {
    // The most that any model takes for each byte in `loadtest/run scaling`.
    context.expect_scratch(piece.size(), context.tracks ? 80 : 44);
  }
  context.pipeline.model->encode(piece.bytes, context.workspace.model, tokens);
  return tokens;
}

}  // namespace

void encode_word(const EncodeContext& context, std::string_view word, Buffer<WordToken>& tokens) {
  for_each_piece(context, word,
                 [&](const TextView& piece) { tokens.append(encode_piece(context, piece)); });
}

void append_word_ids(const EncodeContext& context, std::string_view word, Buffer<TokenId>& ids) {
  const TokenModel& model = *context.pipeline.model;
  for_each_piece(context, word, [&](const TextView& piece) {
    if (const std::size_t before = ids.size(); piece.size() > TokenModel::kLongWord) {
      if (model.works_on_each_byte()) context.expect_scratch(piece.size(), 8);
      if (model.append_ids(piece.bytes, context.workspace.model, ids)) return;
      ids.resize(before);
    }
    const std::span tokens = encode_piece(context, piece);
    ids.set_end(std::ranges::transform(tokens, ids.room(tokens.size()), &WordToken::id).out);
  });
}

std::uint32_t place_word(const EncodeContext& context, std::string_view word) {
  Buffer<PlacedToken>& placed = context.workspace.placed_tokens;
  placed.clear();
  const auto spelled_id =
      context.spells ? context.pipeline.model->id_spelled_by_text() : std::nullopt;
  std::uint32_t words = 0;
  for_each_piece(context, word, [&](const TextView& piece) {
    for (const auto [id, span] : encode_piece(context, piece)) {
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

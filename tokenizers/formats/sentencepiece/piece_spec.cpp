#include "tokenizers/formats/sentencepiece/piece_spec.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "tokenizers/models/byte_tokens.hpp"

namespace tokserve::tokenizers {
namespace {

void check_covers_all_text(const PieceDefinition& pieces) {
  if (!pieces.byte_fallback) {
    if (!pieces.unknown()) throw LoadError("it has neither an unknown piece nor byte fallback");
    return;
  }
  const ByteTokens bytes(pieces.pieces, /*falls_back=*/true);
  for (char32_t byte = 0; byte < bytes.ids().size(); ++byte) {
    // A vocabulary that came from a tokenizer.json may have a tab in place of <0x09>.
    const bool is_needless =
        pieces.algorithm == PieceDefinition::Algorithm::kBpe && byte < 0x80 && pieces.knows(byte);
    if (bytes.ids()[byte] == kNoToken && !is_needless)
      throw LoadError("it falls back to bytes, but lacks the pieces of some");
  }
}

// Where the pieces have the marker.
struct MarkerPlaces {
  bool after_start = false;
  bool before_end = false;
  bool after_other_character = false;
};

MarkerPlaces marker_places(const PieceDefinition& pieces, std::string_view marker) {
  MarkerPlaces places;
  pieces.pieces.for_each([&](std::string_view piece, TokenId id) {
    if (!pieces.is_text(id)) return;
    for (std::size_t at = 0; (at = piece.find(marker, at)) != std::string_view::npos;
         at += marker.size()) {
      places.after_start = places.after_start || at > 0;
      places.before_end = places.before_end || at + marker.size() < piece.size();
      if (at > 0 && !piece.substr(0, at).ends_with(marker)) places.after_other_character = true;
    }
  });
  return places;
}

// SentencePiece searches a text in one piece. Its words are the parts that no piece crosses.
std::vector<spec::PreTokenizer> words_of_unigram(const PieceDefinition& pieces, char32_t code) {
  const std::string marker = utf8::encode(code);
  const spec::Metaspace respell{code, spec::PrependScheme::kNever, /*split=*/false};
  if (!pieces.knows(code)) return {respell};
  const MarkerPlaces places = marker_places(pieces, marker);
  if (!places.after_start) return {spec::Metaspace{code, spec::PrependScheme::kNever}};
  if (!places.before_end)
    return {respell, spec::Split{{marker}, SplitBehavior::kMergedWithPrevious}};
  if (places.after_other_character) return {respell};
  return {respell, spec::Split{{marker + "+", /*is_regex=*/true}, SplitBehavior::kMergedWithNext}};
}

}  // namespace

TokenizerSpec spec_of_pieces(PieceDefinition pieces, spec::SentencePieceNormalizer normalizer) {
  check_covers_all_text(pieces);
  pieces.pieces.for_each([&](std::string_view piece, TokenId id) {
    if (pieces.types[id] == PieceType::kUserDefined) normalizer.symbols.emplace_back(piece);
  });
  const bool escapes = normalizer.escape_whitespaces;
  spec::Components components;
  components.normalizers.steps.emplace_back(std::move(normalizer));
  if (pieces.algorithm != PieceDefinition::Algorithm::kBpe) {
    components.pre_tokenizers.steps = words_of_unigram(pieces, escapes ? U'▁' : U' ');
  } else if (escapes) {
    components.normalizers.steps.emplace_back(spec::Replace{{" "}, "▁"});
  }
  return {std::move(pieces), std::move(components)};
}

}  // namespace tokserve::tokenizers

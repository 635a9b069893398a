#pragma once

#include "tokenizers/models/piece_definition.hpp"
#include "tokenizers/spec.hpp"

namespace tokserve::tokenizers {

// The model, normalizers and pre-tokenizers that encode as SentencePiece does with these pieces,
// from whatever file they came. Added tokens, templates and decoders are left to the caller. The
// text between two added tokens is encoded as a whole text is, with a dummy prefix of its own.
//
// The normalizer's `symbols` are filled in from the user-defined pieces. Throws LoadError.
[[nodiscard]] TokenizerSpec spec_of_pieces(PieceDefinition pieces,
                                           spec::SentencePieceNormalizer normalizer);

}  // namespace tokserve::tokenizers

#pragma once

#include "tokenizers/formats/sentencepiece/model_proto.hpp"
#include "tokenizers/formats/sentencepiece/piece_class.hpp"
#include "tokenizers/spec.hpp"

namespace tokserve::tokenizers {

// Sets up each component as the constructor of the class does. Of SentencePiece's own rules that
// keeps no more than the character map. Throws LoadError.
[[nodiscard]] TokenizerSpec spec_of_class(const PieceClass& of_class, const ModelProto& model);

}  // namespace tokserve::tokenizers

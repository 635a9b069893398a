#pragma once

#include "tokenizers/formats/sentencepiece/model_proto.hpp"
#include "tokenizers/formats/sentencepiece/piece_class.hpp"
#include "tokenizers/spec.hpp"

namespace tokserve::tokenizers {

// The model of Hugging Face's tokenizers that the class makes of the pieces. It may put tokens of
// its own before and after them, and it pays no heed to their types. Throws LoadError.
[[nodiscard]] spec::Model model_of_class(const PieceClass& of_class, const ModelProto& model);

}  // namespace tokserve::tokenizers

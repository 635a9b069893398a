#pragma once

#include "tokenizers/models/bpe.hpp"

namespace tokserve::tokenizers {

// Whether make_spaced_bpe() can take the definition: every character must be a token or fall back
// to bytes, as in the models that come from SentencePiece.
[[nodiscard]] bool can_take_spaces(const BpeDefinition& definition, char32_t space_marker);
// Gives for a word what make_bpe() would for the word with its spaces spelled as the marker.
[[nodiscard]] ModelPtr make_spaced_bpe(BpeDefinition definition, char32_t space_marker,
                                       Kernel kernel);
[[nodiscard]] ModelPtr restore_spaced_bpe(Vocabulary vocabulary, TableReader& in, Kernel kernel);

}  // namespace tokserve::tokenizers

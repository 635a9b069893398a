#pragma once

#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/models/model.hpp"
#include "tokenizers/models/piece_definition.hpp"

namespace tokserve::tokenizers {

// Whether make_spaced_piece_bpe() can take the definition.
[[nodiscard]] bool can_take_spaces(const PieceDefinition& definition, char32_t space_marker);
// Gives for a word what PieceBpe would for the word with its spaces spelled as the marker.
[[nodiscard]] ModelPtr make_spaced_piece_bpe(const PieceDefinition& definition,
                                             char32_t space_marker, Kernel kernel);
[[nodiscard]] ModelPtr restore_spaced_piece_bpe(Vocabulary vocabulary, TableReader& in,
                                                Kernel kernel);

}  // namespace tokserve::tokenizers

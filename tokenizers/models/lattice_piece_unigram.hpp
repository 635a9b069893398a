#pragma once

#include <optional>

#include "tokenizers/models/path_search.hpp"
#include "tokenizers/models/piece_unigram.hpp"

namespace tokserve::tokenizers {

// Whether make_lattice_piece_unigram() can take the definition.
[[nodiscard]] bool fits_lattice(const PieceDefinition& definition);

// Gives for a word what make_piece_unigram() would for the marked word, and is fastest on many at
// once. The definition must know the marker.
[[nodiscard]] ModelPtr make_lattice_piece_unigram(const PieceDefinition& definition,
                                                  std::optional<WordMarking> marking);
[[nodiscard]] ModelPtr restore_lattice_piece_unigram(Vocabulary vocabulary, TableReader& in);

}  // namespace tokserve::tokenizers

#pragma once

#include <optional>

#include "tokenizers/models/path_search.hpp"
#include "tokenizers/models/unigram.hpp"

namespace tokserve::tokenizers {

// Whether make_lattice_unigram() can take the definition, and with it the marker.
[[nodiscard]] bool fits_lattice(const UnigramDefinition& definition);
[[nodiscard]] bool can_mark_words(const UnigramDefinition& definition, char32_t marker);

// Gives for a word what make_unigram() would for the marked word, and is fastest on many at once.
[[nodiscard]] ModelPtr make_lattice_unigram(UnigramDefinition definition,
                                            std::optional<WordMarking> marking);
[[nodiscard]] ModelPtr restore_lattice_unigram(Vocabulary vocabulary, TableReader& in);

}  // namespace tokserve::tokenizers

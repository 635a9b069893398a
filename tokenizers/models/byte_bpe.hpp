#pragma once

#include "tokenizers/models/bpe.hpp"

namespace tokserve::tokenizers {

// Whether make_byte_bpe() can take the definition.
[[nodiscard]] bool can_take_bytes(const BpeDefinition& definition);
// Gives for a word what make_bpe() would for the word spelled in the byte-level alphabet.
[[nodiscard]] ModelPtr make_byte_bpe(BpeDefinition definition, Kernel kernel);
[[nodiscard]] ModelPtr restore_byte_bpe(Vocabulary vocabulary, TableReader& in, Kernel kernel);

}  // namespace tokserve::tokenizers

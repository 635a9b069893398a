#pragma once

#include <cstddef>
#include <string_view>

#include "tokenizers/models/model.hpp"

namespace tokserve::tokenizers {

// The two models that only look words up. The vocabulary may lack `unknown`: encode() then throws
// for a word that needs it.

// A word is one token.
[[nodiscard]] ModelPtr make_word_level(Vocabulary vocabulary, std::string_view unknown);
[[nodiscard]] ModelPtr restore_word_level(Vocabulary vocabulary, TableReader& in);

// A word is its longest pieces from the left, or else unknown as a whole. The first piece starts
// with `starting_prefix`, and may be no more than that.
[[nodiscard]] ModelPtr make_word_piece(Vocabulary vocabulary, std::string_view unknown,
                                       std::string_view starting_prefix,
                                       std::string_view continuing_prefix,
                                       std::size_t max_word_characters);
[[nodiscard]] ModelPtr restore_word_piece(Vocabulary vocabulary, TableReader& in);

}  // namespace tokserve::tokenizers

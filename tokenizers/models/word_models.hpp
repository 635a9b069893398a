#pragma once

#include <cstddef>
#include <string_view>

#include "tokenizers/models/model.hpp"

namespace tokserve {

[[nodiscard]] ModelPtr make_word_level(Vocabulary vocabulary, std::string_view unknown);
[[nodiscard]] ModelPtr restore_word_level(Vocabulary vocabulary, TableReader& in);

[[nodiscard]] ModelPtr make_word_piece(Vocabulary vocabulary, std::string_view unknown,
                                       std::string_view continuing_prefix,
                                       std::size_t max_word_characters);
[[nodiscard]] ModelPtr restore_word_piece(Vocabulary vocabulary, TableReader& in);

}  // namespace tokserve

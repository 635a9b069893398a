#pragma once

#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/pre_tokenizers/pre_tokenizer.hpp"
#include "tokenizers/unicode/code_point_set.hpp"

namespace tokserve::tokenizers {

// Splitting that depends only on the classes of two neighbours, as in BertPreTokenizer,
// Whitespace, WhitespaceSplit, CharDelimiterSplit and Metaspace.
struct CharacterClasses {
  CodePointSet removed{};
  CodePointSet starts_piece{};
  CodePointSet ends_piece{};
  CodePointSet kept_apart{};  // From characters outside this set.
};

[[nodiscard]] PreTokenizerPtr make_class_splitter(const CharacterClasses& classes, Kernel kernel);

}  // namespace tokserve::tokenizers

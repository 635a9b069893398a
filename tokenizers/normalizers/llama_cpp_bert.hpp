#pragma once

#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/normalizers/normalizer.hpp"
#include "tokenizers/unicode/code_point_set.hpp"

// What llama.cpp does in place of BertNormalizer and BertPreTokenizer.
namespace tokserve::tokenizers::llama_cpp {

// It removes controls. To strip accents it keeps only the first character of each canonical
// decomposition, even of a Hangul syllable, and removes marks of every kind.
[[nodiscard]] NormalizerPtr make_bert_normalizer(bool lowercase, bool strip_accents, Kernel kernel);

// The characters that are a word each: punctuation, ASCII's symbols and Chinese.
[[nodiscard]] CodePointSet lone_characters();

}  // namespace tokserve::tokenizers::llama_cpp

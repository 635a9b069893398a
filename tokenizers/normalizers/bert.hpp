#pragma once

#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/normalizers/normalizer.hpp"

namespace tokserve::tokenizers {

struct BertNormalizerOptions {
  bool clean_text;
  bool handle_chinese_chars;
  bool strip_accents;
  bool lowercase;
};

// Appends the steps that a BertNormalizer comes to. With `tuned` that is always one.
void add_bert_normalizer(const BertNormalizerOptions& options, Kernel kernel, bool tuned,
                         Normalizers& steps);

}  // namespace tokserve::tokenizers

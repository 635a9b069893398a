#pragma once

#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/normalizers/normalizer.hpp"
#include "tokenizers/normalizers/piece_rules.hpp"

namespace tokserve::tokenizers {

// Where extra whitespace is removed, the space that is left before a word has the origin of that
// word's first character. Without `tuned` it looks up every character. Throws LoadError.
[[nodiscard]] NormalizerPtr make_piece_normalizer(const PieceRules& rules, Kernel kernel,
                                                  bool tuned);

}  // namespace tokserve::tokenizers

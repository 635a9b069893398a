#pragma once

#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/normalizers/charsmap.hpp"
#include "tokenizers/normalizers/normalizer.hpp"

namespace tokserve::tokenizers {

// Without `tuned` it looks up every grapheme.
[[nodiscard]] NormalizerPtr make_precompiled(Charsmap map, Kernel kernel, bool tuned);

}  // namespace tokserve::tokenizers

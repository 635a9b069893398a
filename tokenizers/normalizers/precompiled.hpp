#pragma once

#include "tokenizers/normalizers/charsmap.hpp"
#include "tokenizers/normalizers/normalizer.hpp"
#include "tokenizers/simd/kernel.hpp"

namespace tokserve {

[[nodiscard]] NormalizerPtr make_precompiled(Charsmap map, Kernel kernel);

}  // namespace tokserve

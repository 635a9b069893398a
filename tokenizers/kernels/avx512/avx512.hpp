#pragma once

#include "tokenizers/kernels/table.hpp"

namespace tokserve::tokenizers::avx512 {

// For x86-64 with AVX-512 VBMI2, which came with Ice Lake and Zen 4.
extern const KernelTable kTable;

}  // namespace tokserve::tokenizers::avx512

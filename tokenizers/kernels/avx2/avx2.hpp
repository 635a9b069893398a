#pragma once

#include "tokenizers/kernels/table.hpp"

namespace tokserve::tokenizers::avx2 {

// For x86-64 with AVX2, BMI1, BMI2 and POPCNT.
extern const KernelTable kTable;

}  // namespace tokserve::tokenizers::avx2

#pragma once

#include "tokenizers/kernels/table.hpp"

namespace tokserve::tokenizers::neon {

// For 64-bit Arm, which always has these instructions.
extern const KernelTable kTable;

}  // namespace tokserve::tokenizers::neon

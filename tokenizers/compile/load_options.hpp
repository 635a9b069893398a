#pragma once

#include "tokenizers/kernels/kernel.hpp"

namespace tokserve::tokenizers {

struct LoadOptions {
  Kernel kernel = best_kernel();  // It must be supported.
  // False runs every component just as the spec lists it: the twin that tests compare against.
  bool tuned = true;
};

}  // namespace tokserve::tokenizers

#pragma once

#include <memory>

#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/simd/kernel.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve {

struct LoadOptions {
  Kernel kernel = best_kernel();  // It must be supported.
  // False runs every component just as the file lists it: the twin that tests compare against.
  bool tuned = true;
};

// Throws LoadError.
[[nodiscard]] std::shared_ptr<const Tokenizer> load_tokenizer(const ModelFiles& files,
                                                              const LoadOptions& options = {});

}  // namespace tokserve

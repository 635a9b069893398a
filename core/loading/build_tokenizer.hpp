#pragma once

#include "config/settings.hpp"
#include "core/model.hpp"
#include "tokenizers/formats/model_files.hpp"

namespace tokserve::core {

// Checks the model's pinned hash, and makes its tokenizer. Throws LoadError.
[[nodiscard]] BuiltTokenizer build_tokenizer(const tokenizers::ModelFiles& files,
                                             const config::ModelSettings& model,
                                             const config::Settings& settings);

}  // namespace tokserve::core

#pragma once

#include "config/settings.hpp"
#include "core/model.hpp"
#include "tokenizers/formats/model_files.hpp"

namespace tokserve {

// Checks the model's pinned hash, and makes its tokenizer. Throws LoadError.
[[nodiscard]] BuiltTokenizer build_tokenizer(const ModelFiles& files, const ModelSettings& model,
                                             const Settings& settings);

}  // namespace tokserve

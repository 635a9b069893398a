#pragma once

#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/spec.hpp"

// Mistral's tekken.json, as mistral-common 1.13 reads it: ranked tokens with their pattern. The
// special tokens have the first ids, and the ranks are shifted past them.
namespace tokserve::tokenizers {

[[nodiscard]] bool is_tekken(const ModelFiles& files);
[[nodiscard]] TokenizerSpec read_tekken(const ModelFiles& files);  // Throws LoadError.

}  // namespace tokserve::tokenizers

#pragma once

#include "tokenizers/architecture_config.hpp"
#include "tokenizers/formats/model_files.hpp"

namespace tokserve::tokenizers {

// Encoding needs none of it, so a value that is missing or of another kind counts as unknown, and
// so does all of a config.json that cannot be parsed.
[[nodiscard]] ArchitectureConfig read_architecture(const ModelFiles& files);

}  // namespace tokserve::tokenizers

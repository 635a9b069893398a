#pragma once

#include "tokenizers/formats/config_files.hpp"
#include "tokenizers/formats/json_node.hpp"
#include "tokenizers/model_config.hpp"
#include "tokenizers/pipeline.hpp"

namespace tokserve {

// The defaults in force, from the config files and then from `root`, the tokenizer.json that
// `pipeline` was made of. Throws LoadError.
[[nodiscard]] ModelConfig resolve_config(const ConfigFiles& config, const JsonNode& root,
                                         const Pipeline& pipeline);

}  // namespace tokserve

#pragma once

#include "tokenizers/encoding/pipeline.hpp"
#include "tokenizers/formats/config_files.hpp"
#include "tokenizers/model_config.hpp"
#include "tokenizers/spec.hpp"

namespace tokserve::tokenizers {

// The defaults in force, from the config files and then from the components that `pipeline` was
// compiled from.
[[nodiscard]] ModelConfig resolve_config(const ConfigFiles& config,
                                         const spec::Components& components,
                                         const Pipeline& pipeline);

}  // namespace tokserve::tokenizers

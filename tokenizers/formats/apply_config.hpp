#pragma once

#include <cstddef>

#include "tokenizers/formats/config_files.hpp"
#include "tokenizers/spec.hpp"

namespace tokserve::tokenizers {

// Lays the tokens and the switches of the config files over what a reader gave, in any format.
void apply_config(const ConfigFiles& config, std::size_t vocabulary_size,
                  spec::Components& components);

}  // namespace tokserve::tokenizers

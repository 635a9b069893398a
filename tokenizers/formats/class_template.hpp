#pragma once

#include <optional>

#include "tokenizers/encoding/pipeline.hpp"
#include "tokenizers/formats/config_files.hpp"
#include "tokenizers/spec.hpp"

namespace tokserve::tokenizers {

// The post-processor that the model's class puts in place of the file's. Nothing if it has none,
// if the file's puts the same tokens around a text, or if the model lacks one of them.
[[nodiscard]] std::optional<PostProcessor> class_template(const ConfigFiles& config,
                                                          const spec::Defaults& defaults,
                                                          const Pipeline& pipeline);

}  // namespace tokserve::tokenizers

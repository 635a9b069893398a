#pragma once

#include <optional>

#include "tokenizers/formats/config_files.hpp"
#include "tokenizers/formats/json_node.hpp"
#include "tokenizers/pipeline.hpp"

namespace tokserve {

// The post-processor that the model's class puts in place of the file's. Nothing if it has none,
// if the file's puts the same tokens around a text, or if the model lacks one of them. `pipeline`
// is made of `root`.
[[nodiscard]] std::optional<PostProcessor> class_template(const ConfigFiles& config,
                                                          const JsonNode& root,
                                                          const Pipeline& pipeline);

}  // namespace tokserve

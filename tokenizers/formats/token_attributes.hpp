#pragma once

#include "tokenizers/encoding/pipeline.hpp"
#include "tokenizers/formats/config_files.hpp"
#include "tokenizers/model_config.hpp"
#include "tokenizers/spec.hpp"

namespace tokserve::tokenizers {

// Sets token_roles and extra_special_tokens; pad_token must be set already. They come from the
// files and their class. Where those name no token, the roles are known only if the special tokens
// are just those of BERT, RoBERTa, Llama, T5, CLIP or GPT-2.
void resolve_token_attributes(const ConfigFiles& config, const spec::Defaults& defaults,
                              const Pipeline& pipeline, ModelConfig& resolved);

}  // namespace tokserve::tokenizers

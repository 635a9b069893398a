#pragma once

#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/spec.hpp"

// The vocabulary of a GGUF file, as llama.cpp encodes and decodes with it. These are the functions
// of its TokenizerFormat.
namespace tokserve::tokenizers {

[[nodiscard]] bool is_gguf_file(const ModelFiles& files);
[[nodiscard]] TokenizerSpec read_gguf(const ModelFiles& files);
// Spells out the file's chat templates, named tokens and lengths as config files. None of these
// changes an id.
void configure_gguf(ModelFiles& files);

}  // namespace tokserve::tokenizers

#pragma once

#include <vector>

#include "tokenizers/formats/json_node.hpp"
#include "tokenizers/spec.hpp"

// Version 2.0 spells some components as their parts. These put the parts together again, so that a
// tokenizer comes to the same spec in either version. They throw LoadError.
namespace tokserve::tokenizers {

// From piece_normalizer, pre_tokenizer and model.byte_level.
[[nodiscard]] spec::Steps<spec::PreTokenizer> read_pre_tokenizer_2(const JsonNode& root,
                                                                   const spec::Model& model);

// `components` has the added tokens and the pre-tokenizers.
[[nodiscard]] std::vector<PostProcessorStep> read_post_processor_2(
    const JsonNode& node, const Vocabulary& vocabulary, const spec::Components& components);

}  // namespace tokserve::tokenizers

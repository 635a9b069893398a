#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/tokenizer.hpp"

// For a caller that holds a tokenizer of the reference, and has applied the config files itself.
// These throw LoadError.
namespace tokserve::tokenizers {

// Compiles a tokenizer.json just as it is. `scores` replace those of a Unigram model: they decide
// ties, and do not come back from JSON to the last bit.
[[nodiscard]] std::shared_ptr<const Tokenizer> load_pipeline(
    std::string tokenizer_json, std::optional<std::vector<double>> scores);

// A tokenizer that shares the tables of `base`. `json` is a tokenizer.json's post_processor.
[[nodiscard]] std::shared_ptr<const Tokenizer> with_post_processor(const Tokenizer& base,
                                                                   std::string_view json);

}  // namespace tokserve::tokenizers

#pragma once

#include <string_view>

#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/formats/tiktoken/rank_encoding.hpp"
#include "tokenizers/spec.hpp"

// tiktoken's file, which has a line for each token: its bytes in base64, a space and its rank.
namespace tokserve::tokenizers {

[[nodiscard]] bool is_rank_file(const ModelFiles& files);
// These throw LoadError.
[[nodiscard]] RankedTokens parse_rank_file(std::string_view text);
[[nodiscard]] TokenizerSpec read_rank_file(const ModelFiles& files);

}  // namespace tokserve::tokenizers

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve {

struct BuiltTokenizer {
  std::shared_ptr<const Tokenizer> tokenizer;
  std::string hash;  // As hash_of_files() gives it.
  bool is_from_cache = false;
  std::vector<std::string> warnings;
};

// Checks the model's pinned hash, and makes its tokenizer. Throws LoadError.
[[nodiscard]] BuiltTokenizer build_tokenizer(const ModelFiles& files, const ModelSettings& model,
                                             const Settings& settings);

}  // namespace tokserve

#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/added_tokens/added_token.hpp"
#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/formats/vocabulary_files/known_class.hpp"

namespace tokserve::tokenizers {

// What transformers 5 takes from the config files of a model that has no tokenizer.json, over the
// defaults of its class.
struct ClassArguments {
  KnownClass kind = KnownClass::kBert;
  std::string source;  // Of the model, for messages.

  bool lowercase = true;
  bool handle_chinese_chars = true;
  std::optional<bool> strip_accents;
  bool add_prefix_space = false;
  bool trim_offsets = true;
  bool add_bos_token = false;
  bool add_eos_token = false;

  std::map<std::string, std::string, std::less<>> named_tokens;  // By role, such as "cls_token".
  std::vector<AddedToken> added_tokens;  // In the order that they are added.
  // A tokenizer_config.json that spells out the special tokens and the defaults of the class.
  std::string tokenizer_config;
};

// Throws NeedsConversion, or LoadError.
[[nodiscard]] ClassArguments read_class_arguments(KnownClass kind, const ModelFiles& files,
                                                  std::string_view source);

}  // namespace tokserve::tokenizers

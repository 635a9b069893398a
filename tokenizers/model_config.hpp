#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tokenizers/architecture_config.hpp"
#include "tokenizers/encoding/options.hpp"

namespace tokserve::tokenizers {

// What a model's files say about how to call it.
struct ModelConfig {
  struct NamedToken {
    std::string role;  // "bos_token", "pad_token" and so on.
    std::string content;
  };

  std::optional<std::size_t> model_max_length;
  std::optional<std::size_t> max_seq_length;  // What sentence-transformers cuts a text to.
  ArchitectureConfig architecture;
  Side truncation_side = Side::kRight;
  Side padding_side = Side::kRight;
  std::optional<std::string> pad_token;
  bool split_special_tokens = false;
  bool skips_respelled_tokens = false;  // Special ones that normalization changes, in decoding.
  bool return_attention_mask = true;
  bool return_token_type_ids = false;
  std::vector<NamedToken> named_tokens;     // Of the seven usual roles.
  std::vector<NamedToken> template_tokens;  // Those and the model's own, such as "image_token".
  std::vector<std::string> warnings;        // Where the config disagrees with the file, which wins.
  // Pieces that the model matches whole, though they are no added tokens.
  std::vector<std::string> symbols;

  // What a tokenizer of transformers 5 would show and do. None of it bears on the core's results.
  // The usual roles again, as the class fills them in. Nothing if the files leave them unknown.
  std::optional<std::vector<NamedToken>> token_roles;
  std::vector<std::string> extra_special_tokens;  // The rest of its all_special_tokens.
  bool cleans_up_spaces = false;                  // Before punctuation, in decoded text.
  std::string word_suffix;                        // What it takes out of decoded text, if any.
};

}  // namespace tokserve::tokenizers

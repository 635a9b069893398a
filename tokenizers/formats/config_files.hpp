#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/formats/components.hpp"
#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/model_config.hpp"

namespace tokserve {

// The special tokens that any config may name, in the order that transformers adds them.
inline constexpr std::array<std::string_view, 7> kTokenRoles = {
    "bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token"};

// What the files beside tokenizer.json say, so far as transformers 4 and 5 both apply it.
struct ConfigFiles {
  std::string model_class;  // In lower case, without "Tokenizer", "Fast" or separators.
  std::vector<AddedToken> added_tokens;
  BertOverrides bert;
  std::vector<ModelConfig::NamedToken> named_tokens;
  std::optional<std::size_t> model_max_length;
  std::optional<std::size_t> max_seq_length;
  ArchitectureConfig architecture;
  std::optional<Side> truncation_side;
  std::optional<Side> padding_side;
  std::optional<std::vector<std::string>> model_input_names;
  bool split_special_tokens = false;

  // Only compared with the file.
  std::optional<bool> add_bos_token;
  std::optional<bool> add_eos_token;
  std::optional<bool> add_prefix_space;
  std::optional<bool> legacy;

  [[nodiscard]] std::optional<std::string> named_token(std::string_view role) const;
};

// Throws LoadError.
[[nodiscard]] ConfigFiles read_config_files(const ModelFiles& files);

}  // namespace tokserve

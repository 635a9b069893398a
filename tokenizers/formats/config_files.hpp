#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tokenizers/formats/components.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"
#include "tokenizers/model_config.hpp"
#include "tokenizers/pipeline.hpp"

namespace tokserve {

// Gives what read() gives, and names the file in any LoadError.
template <typename Read>
auto in_file(const ModelFile& file, Read read) {
  try {
    return read();
  } catch (const LoadError& error) {
    throw LoadError(file.name + ": " + error.what());
  }
}

// What the files beside tokenizer.json say, so far as transformers 4 and 5 both apply it.
struct ConfigFiles {
  std::string model_class;  // In lower case, without "Tokenizer", "Fast" or separators.
  std::vector<AddedToken> added_tokens;
  BertOverrides bert;
  std::vector<ModelConfig::NamedToken> named_tokens;
  std::optional<std::size_t> model_max_length;
  std::optional<std::size_t> max_seq_length;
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

// The defaults in force, from the config files and then from `root`, the tokenizer.json.
[[nodiscard]] ModelConfig resolve_config(const ConfigFiles& config, const JsonNode& root,
                                         const Pipeline& pipeline);

}  // namespace tokserve

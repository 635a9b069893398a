#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tokenizers/architecture_config.hpp"
#include "tokenizers/encoding/options.hpp"
#include "tokenizers/formats/declared_tokens.hpp"
#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/formats/tokenizer_class.hpp"

namespace tokserve::tokenizers {

// What tokenizer_config.json lays over a BertNormalizer that stands alone.
struct BertOverrides {
  std::optional<bool> lowercase;
  std::optional<std::optional<bool>> strip_accents;
  std::optional<bool> handle_chinese_chars;
};

// What it lays over the pre-tokenizer.
struct PreTokenizerOverrides {
  std::optional<bool> add_prefix_space;  // Of a ByteLevel that stands alone.
  bool fixes_mistral_regex = false;      // Mistral's own split replaces the first of a Sequence.
};

// What it lays over a RobertaProcessing that stands alone.
struct PostProcessorOverrides {
  std::optional<bool> add_prefix_space;
  std::optional<bool> trim_offsets;
};

// What the files beside the tokenizer's own say. A setting is applied as AutoTokenizer does where
// transformers 4.57 and 5.17 agree on it; scripts/compare_configs.py checks that.
struct ConfigFiles {
  // What stands around a text. With a language, the end token follows the texts.
  enum class Template : std::uint8_t {
    kOfFile,
    kNoTokens,
    kBosFirst,
    kLanguageFirst,
    kLanguageLast
  };

  // Nothing if either version would refuse these files.
  std::optional<TokenizerClass> tokenizer_class;
  // The config's class, or else the model type, in lower case and without "Tokenizer", "Fast" or
  // separators. It settles the defaults that `tokenizer_class` leaves open.
  std::string model_class;
  DeclaredTokens tokens;

  BertOverrides bert;
  PreTokenizerOverrides pre_tokenizer;  // The Mistral regex is only for a large vocabulary.
  PostProcessorOverrides post_processor;
  Template class_template = Template::kOfFile;
  std::string source_language;  // The token of a translation model.

  std::optional<std::size_t> model_max_length;
  std::optional<std::size_t> max_seq_length;
  ArchitectureConfig architecture;
  std::optional<Side> truncation_side;
  std::optional<Side> padding_side;
  std::optional<std::vector<std::string>> model_input_names;
  bool split_special_tokens = false;
  bool cleans_up_spaces = false;

  // Only compared with the file, and only those that some version may act on.
  std::optional<bool> add_bos_token;
  std::optional<bool> add_eos_token;
  std::optional<bool> add_prefix_space;
  std::optional<bool> legacy;
};

// These throw LoadError.
[[nodiscard]] ConfigFiles read_config_files(const ModelFiles& files);
[[nodiscard]] ClassNames read_class_names(const ModelFiles& files);
// How many tokens <extra_id_0> and so on T5 has, from a value that may be absent.
[[nodiscard]] std::uint64_t read_extra_ids(const JsonNode& count);

}  // namespace tokserve::tokenizers

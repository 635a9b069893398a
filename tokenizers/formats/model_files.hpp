#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/formats/rank_file_settings.hpp"

namespace tokserve::tokenizers {

struct ClassArguments;

struct ModelFile {
  std::string name;  // For messages: its path or address.
  std::string content;
};

struct ModelFiles {
  static constexpr std::string_view kTokenizerName = "tokenizer.json";
  // The vocabulary files, which stand in for it in older models.
  static constexpr std::array<std::string_view, 4> kVocabularyNames = {
      "vocab.txt", "vocab.json", "merges.txt", "added_tokens.json"};
  // In the order of the members below.
  static constexpr std::array<std::string_view, 8> kOptionalNames = {
      "tokenizer_config.json",
      "special_tokens_map.json",
      "config.json",
      "sentence_bert_config.json",
      "chat_template.jinja",
      "chat_template.json",
      "additional_chat_templates/tool_use.jinja",
      "added_tokens.json"};

  // In any format; of a GGUF, the metadata. Of vocabulary files it has only a name, for messages.
  ModelFile tokenizer;
  std::optional<ModelFile> tokenizer_config = {};
  std::optional<ModelFile> special_tokens_map = {};
  std::optional<ModelFile> config = {};
  std::optional<ModelFile> sentence_bert_config = {};
  std::optional<ModelFile> chat_template_jinja = {};
  std::optional<ModelFile> chat_template_json = {};
  std::optional<ModelFile> tool_use_template = {};
  std::optional<ModelFile> added_tokens = {};

  // Only with vocabulary files. Their config files are merged into the arguments of their class,
  // which `tokenizer_config` then spells out.
  std::shared_ptr<const ClassArguments> class_arguments = {};
  // Whether the optional members are what the format made of them, and not as they were found.
  bool is_configured = false;
  // If so, every file but `tokenizer` as it was found: of kVocabularyNames, and then of
  // kOptionalNames.
  std::vector<ModelFile> originals = {};

  RankFileSettings rank_file = {};

  // The contents of the files as they were found, in the order of the members.
  [[nodiscard]] std::vector<std::string_view> contents() const;

  // The file of one of the names above, as it was found. Null if the model has none.
  [[nodiscard]] const ModelFile* find(std::string_view name) const;
  // As if this one of kOptionalNames had not been found. It undoes nothing that was configured.
  void leave_out(std::string_view name);
};

// The files that a source has, by their names in its folder. One that is to be the tokenizer's
// whatever its name and format goes under kTokenizerName.
using FoundFiles = std::map<std::string, ModelFile, std::less<>>;

// Picks the files that make the tokenizer, and lets their format configure them. Throws LoadError,
// naming `source`, if none do.
[[nodiscard]] ModelFiles assemble_model_files(FoundFiles found, std::string_view source,
                                              const RankFileSettings& rank_file = {});

// Reads a folder, or a file of any name and format with the config files that stand beside it.
// Throws LoadError.
[[nodiscard]] ModelFiles read_model_files(const std::filesystem::path& path,
                                          const RankFileSettings& rank_file = {});

}  // namespace tokserve::tokenizers

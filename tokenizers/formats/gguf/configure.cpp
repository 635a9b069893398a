#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/gguf/metadata.hpp"
#include "tokenizers/formats/gguf/reader.hpp"
#include "tokenizers/formats/gguf/settings.hpp"

namespace tokserve::tokenizers {
namespace gguf {
namespace {

void name_tokens(const Metadata& metadata, nlohmann::json& config) {
  const Settings settings = read_settings(metadata);
  const auto texts = metadata.strings("tokenizer.ggml.tokens");
  const auto name = [&](const char* role, std::optional<TokenId> id) {
    if (id && !(*texts)[*id].empty()) config[role] = (*texts)[*id];
  };
  // BPE's default for these two is one model's id, which in others is a comma.
  const auto is_meant = [&](bool is_added, std::string_view key) {
    return settings.type != VocabularyType::kBpe || is_added || metadata.number(key);
  };
  if (is_meant(settings.adds_bos, "tokenizer.ggml.bos_token_id"))
    name(settings.type == VocabularyType::kWpm ? "cls_token" : "bos_token", settings.bos);
  if (is_meant(settings.adds_eos, "tokenizer.ggml.eos_token_id")) name("eos_token", settings.eos);
  name("unk_token", settings.unknown);
  name("sep_token", settings.separator);
  name("pad_token", settings.padding);
  name("mask_token", settings.mask);
}

void name_templates(const Metadata& metadata, nlohmann::json& config) {
  if (const auto source = metadata.string("tokenizer.chat_template"))
    config["chat_template"]["default"] = *source;
  constexpr std::string_view kPrefix = "tokenizer.chat_template.";
  for (const std::string_view key : metadata.keys_with_prefix(kPrefix))
    config["chat_template"][std::string(key.substr(kPrefix.size()))] = *metadata.string(key);
}

std::pair<nlohmann::json, nlohmann::json> configs_of(const Metadata& metadata) {
  auto of_tokenizer = nlohmann::json::object();
  auto of_model = nlohmann::json::object();
  name_tokens(metadata, of_tokenizer);
  name_templates(metadata, of_tokenizer);
  const std::string architecture(metadata.string("general.architecture").value_or(""));
  if (const auto length = metadata.number(architecture + ".context_length"))
    of_tokenizer["model_max_length"] = of_model["max_position_embeddings"] = *length;
  of_model["vocab_size"] =
      std::max<std::uint64_t>(metadata.number(architecture + ".vocab_size").value_or(0),
                              metadata.size_of("tokenizer.ggml.tokens"));
  return {std::move(of_tokenizer), std::move(of_model)};
}

}  // namespace
}  // namespace gguf

void configure_gguf(ModelFiles& files) {
  const auto [of_tokenizer, of_model] = in_file(
      files.tokenizer, [&] { return gguf::configs_of(gguf::Metadata(files.tokenizer.content)); });
  const auto as_file = [&](const nlohmann::json& config) {
    return ModelFile{files.tokenizer.name,
                     config.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
  };
  files.tokenizer_config = as_file(of_tokenizer);
  files.config = as_file(of_model);
}

}  // namespace tokserve::tokenizers

#include "tokenizers/formats/config_files.hpp"

#include <algorithm>
#include <map>

#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/read_architecture.hpp"

namespace tokserve {
namespace {

std::string plain_class_name(std::string name) {
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  for (const std::string_view noise : {"tokenizer", "fast", "-", "_"}) {
    for (std::size_t at = 0; (at = name.find(noise, at)) != std::string::npos;)
      name.erase(at, noise.size());
  }
  return name;
}

// Keys that transformers passes on unchecked may hold anything; only a boolean means something.
std::optional<bool> flag(const JsonNode& node) {
  return node.is_boolean() ? std::optional(node.boolean()) : std::nullopt;
}

std::optional<Side> read_side(const JsonNode& node) {
  if (node.string_or("").empty()) return std::nullopt;
  return node.one_of<Side>({{"left", Side::kLeft}, {"right", Side::kRight}});
}

std::optional<std::size_t> read_max_length(const JsonNode& node) {
  if (!node || node.number() < 1 || node.number() > 1e20) return std::nullopt;
  return static_cast<std::size_t>(std::min(node.number(), 1e18));
}

std::vector<AddedToken> read_added_tokens(const JsonNode& node) {
  // The keys are ids, so the shorter is the smaller.
  std::map<std::pair<std::size_t, std::string>, AddedToken> by_id;
  for (const auto& [id, token] : node.members()) by_id[{id.size(), id}] = read_added_token(token);
  std::vector<AddedToken> tokens;
  tokens.reserve(by_id.size());
  for (auto& [id, token] : by_id) tokens.push_back(std::move(token));
  return tokens;
}

void read_named_tokens(const JsonNode& root, ConfigFiles& config) {
  for (const std::string_view role : kTokenRoles) {
    const JsonNode node = root[role];
    std::string content = node.is_string() ? node.string() : node["content"].string_or("");
    if (!content.empty() && !config.named_token(role))
      config.named_tokens.push_back({std::string(role), std::move(content)});
  }
}

void read_tokenizer_config(const JsonNode& root, ConfigFiles& config) {
  config.model_class = plain_class_name(root["tokenizer_class"].string_or(""));
  if (const JsonNode added = root["added_tokens_decoder"])
    config.added_tokens = read_added_tokens(added);
  config.bert.lowercase = flag(root["do_lower_case"]);
  config.bert.handle_chinese_chars = flag(root["tokenize_chinese_chars"]);
  if (root.has("strip_accents")) config.bert.strip_accents.emplace(flag(root["strip_accents"]));
  read_named_tokens(root, config);
  config.model_max_length = read_max_length(root["model_max_length"]);
  config.truncation_side = read_side(root["truncation_side"]);
  config.padding_side = read_side(root["padding_side"]);
  if (const JsonNode names = root["model_input_names"]) {
    config.model_input_names.emplace();
    for (const JsonNode& name : names.elements())
      config.model_input_names->push_back(name.string());
  }
  config.split_special_tokens = flag(root["split_special_tokens"]).value_or(false);
  config.add_bos_token = flag(root["add_bos_token"]);
  config.add_eos_token = flag(root["add_eos_token"]);
  config.add_prefix_space = flag(root["add_prefix_space"]);
  config.legacy = flag(root["legacy"]);
}

template <typename Read>
void read_if_present(const std::optional<ModelFile>& file, Read read) {
  if (file) in_file(*file, [&] { read(JsonDocument(file->content).root()); });
}

}  // namespace

std::optional<std::string> ConfigFiles::named_token(std::string_view role) const {
  const auto found = std::ranges::find(named_tokens, role, &ModelConfig::NamedToken::role);
  return found != named_tokens.end() ? std::optional(found->content) : std::nullopt;
}

ConfigFiles read_config_files(const ModelFiles& files) {
  ConfigFiles config;
  config.architecture = read_architecture(files);
  bool names_class = false;
  read_if_present(files.tokenizer_config, [&](const JsonNode& root) {
    read_tokenizer_config(root, config);
    names_class = !root["tokenizer_class"].string_or("").empty();
  });
  read_if_present(files.special_tokens_map,
                  [&](const JsonNode& root) { read_named_tokens(root, config); });
  read_if_present(files.sentence_bert_config, [&](const JsonNode& root) {
    config.max_seq_length = read_max_length(root["max_seq_length"]);
  });
  if (names_class) return config;
  read_if_present(files.config, [&](const JsonNode& root) {
    config.model_class = plain_class_name(root["model_type"].string_or(""));
  });
  return config;
}

}  // namespace tokserve

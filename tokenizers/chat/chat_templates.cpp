#include "tokenizers/chat/chat_templates.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include "tokenizers/chat/python/strings.hpp"
#include "tokenizers/errors.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/unicode/utf8.hpp"

namespace tokserve::chat {
namespace {

// `node` is one template, an object of them, or a list of names and templates.
std::map<std::string, std::string> templates_by_name(const JsonNode& node) {
  if (node.is_string()) return {{"default", node.string()}};
  std::map<std::string, std::string> templates;
  if (node.is_object()) {
    for (const auto& [name, source] : node.members()) templates[name] = source.string();
    return templates;
  }
  for (const JsonNode& item : node.elements()) {
    templates[item["name"].string()] = item["template"].string();
  }
  return templates;
}

}  // namespace

ChatTemplates::ChatTemplates(const ModelFiles& files, const ModelConfig& config,
                             const std::optional<ModelFile>& replacement)
    : tokens_(config.named_tokens) {
  const auto read = [this](const std::optional<ModelFile>& file, bool may_hold_templates) {
    if (!file) return;
    try {
      const JsonDocument document(file->content);
      read_further_tokens(document.root());
      if (may_hold_templates && !default_) read_templates(document.root(), file->name);
    } catch (const LoadError& error) {
      warnings_.push_back(file->name + ": its chat template cannot be read: " + error.what());
    }
  };
  if (replacement) {
    adopt(default_, *replacement);
  } else {
    if (files.chat_template_jinja) adopt(default_, *files.chat_template_jinja);
    if (files.tool_use_template) adopt(tool_use_, *files.tool_use_template);
  }
  if (config.pad_token) tokens_.push_back({"pad_token", *config.pad_token});
  read(files.tokenizer_config, /*may_hold_templates=*/true);
  read(files.special_tokens_map, /*may_hold_templates=*/false);
  if (!default_) read(files.chat_template_json, /*may_hold_templates=*/true);
}

void ChatTemplates::read_templates(const JsonNode& root, const std::string& file_name) {
  const JsonNode node = root["chat_template"];
  if (!node) return;
  for (const auto& [name, source] : templates_by_name(node)) {
    if (name == "default") adopt(default_, {file_name, source});
    if (name == "tool_use" && !tool_use_) adopt(tool_use_, {file_name + " (tool_use)", source});
  }
}

// Besides the usual seven, transformers passes those of a model's own, such as image_token.
void ChatTemplates::read_further_tokens(const JsonNode& root) {
  for (const std::string_view group : {"extra_special_tokens", "model_specific_special_tokens"}) {
    if (!root[group].is_object()) continue;
    for (const auto& [role, token] : root[group].members()) add_token(role, token);
  }
  for (const auto& [key, value] : root.members()) {
    if (key.ends_with("_token") && !value.is_boolean()) add_token(key, value);
  }
}

void ChatTemplates::add_token(const std::string& role, const JsonNode& token) {
  if (std::ranges::find(tokens_, role, &ModelConfig::NamedToken::role) != tokens_.end()) return;
  const JsonNode content = token.is_object() ? token["content"] : token;
  if (content.is_string()) tokens_.push_back({role, content.string()});
}

void ChatTemplates::adopt(std::optional<Template>& place, const ModelFile& file) {
  const std::string_view source = without_bom(file.content);
  if (without_leading_space(utf8::repair(source)).empty()) {
    return warnings_.push_back(file.name + ": the chat template is empty, and is ignored");
  }
  const std::string& problem = place.emplace(std::string(source)).problem();
  if (problem.empty()) return;
  warnings_.push_back(file.name + ": the chat template cannot be used: " + problem);
}

const Template& ChatTemplates::choose(bool has_tools, const std::string& param) const {
  const std::optional<Template>& chosen = has_tools && tool_use_ ? tool_use_ : default_;
  if (!chosen) {
    throw InputError(std::string("the model has no chat template") +
                         (tool_use_ ? " for a conversation without tools" : "") +
                         "; its chat_template setting can give it one",
                     param);
  }
  if (!chosen->problem().empty()) {
    throw InputError("the model's chat template cannot be used: " + chosen->problem(), param);
  }
  return *chosen;
}

}  // namespace tokserve::chat

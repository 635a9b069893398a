#include "chat/chat_templates.hpp"

#include <map>
#include <string_view>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "chat/probes.hpp"
#include "chat/python/strings.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/json_document.hpp"

namespace tokserve::chat {
namespace {

// `node` is one template, an object of them, or a list of names and templates.
std::map<std::string, std::string> templates_by_name(const tokenizers::JsonNode& node) {
  if (node.is_string()) return {{"default", node.string()}};
  std::map<std::string, std::string> templates;
  if (node.is_object()) {
    for (const auto& [name, source] : node.members()) templates[name] = source.string();
    return templates;
  }
  for (const tokenizers::JsonNode& item : node.elements()) {
    templates[item["name"].string()] = item["template"].string();
  }
  return templates;
}

}  // namespace

ChatTemplates::ChatTemplates(const tokenizers::ModelFiles& files,
                             const tokenizers::ModelConfig& config,
                             const std::optional<tokenizers::ModelFile>& replacement)
    : tokens_(config.template_tokens) {
  const auto read = [this](const std::optional<tokenizers::ModelFile>& file) {
    if (!file || default_) return;
    try {
      read_templates(tokenizers::JsonDocument(file->content).root(), file->name);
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
  read(files.tokenizer_config);
  read(files.chat_template_json);
  if (default_) default_form_ = Probes(*this, *default_).message_form();
  if (tool_use_) tool_use_form_ = Probes(*this, *tool_use_).message_form();
}

void ChatTemplates::read_templates(const tokenizers::JsonNode& root, const std::string& file_name) {
  const tokenizers::JsonNode node = root["chat_template"];
  if (!node) return;
  for (const auto& [name, source] : templates_by_name(node)) {
    if (name == "default") adopt(default_, {file_name, source});
    if (name == "tool_use" && !tool_use_) adopt(tool_use_, {file_name + " (tool_use)", source});
  }
}

void ChatTemplates::adopt(std::optional<Template>& place, const tokenizers::ModelFile& file) {
  const std::string_view source = tokenizers::without_bom(file.content);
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
    throw InputError(ErrorCause::kNoTemplate,
                     std::string("the model has no chat template") +
                         (tool_use_ ? " for a conversation without tools" : "") +
                         "; its chat_template setting can give it one",
                     param);
  }
  if (!chosen->problem().empty()) {
    throw InputError(ErrorCause::kNoTemplate,
                     "the model's chat template cannot be used: " + chosen->problem(), param);
  }
  return *chosen;
}

const MessageForm& ChatTemplates::message_form(bool has_tools, const std::string& param) const {
  return &choose(has_tools, param) == default_template() ? default_form_ : tool_use_form_;
}

}  // namespace tokserve::chat

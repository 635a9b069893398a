#pragma once

#include <optional>
#include <string>
#include <vector>

#include "chat/message_form.hpp"
#include "chat/template.hpp"
#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/model_config.hpp"

namespace tokserve::tokenizers {
class JsonNode;
}  // namespace tokserve::tokenizers

namespace tokserve::chat {

// A model's chat templates, and the special tokens that they may name. It is immutable.
class ChatTemplates {
 public:
  // `replacement` takes the place of every template in the files. What is wrong with a template
  // becomes a warning, so that the model can still encode plain text.
  ChatTemplates(const tokenizers::ModelFiles& files, const tokenizers::ModelConfig& config,
                const std::optional<tokenizers::ModelFile>& replacement = {});

  // Each is null if the model has none.
  [[nodiscard]] const Template* default_template() const noexcept {
    return default_ ? &*default_ : nullptr;
  }
  [[nodiscard]] const Template* tool_use_template() const noexcept {
    return tool_use_ ? &*tool_use_ : nullptr;
  }
  // The one for a conversation with `tools` (even an empty list) or without. Throws InputError,
  // naming `param`, if there is none or it has a problem.
  [[nodiscard]] const Template& choose(bool has_tools, const std::string& param) const;
  // What that template takes. Throws as choose() does.
  [[nodiscard]] const MessageForm& message_form(bool has_tools, const std::string& param) const;

  // Such as "bos_token", with its spelling.
  [[nodiscard]] const std::vector<tokenizers::ModelConfig::NamedToken>& tokens() const noexcept {
    return tokens_;
  }
  [[nodiscard]] const std::vector<std::string>& warnings() const noexcept { return warnings_; }
  // Whether there is a template, and nothing is wrong with any.
  [[nodiscard]] bool is_sound() const noexcept {
    return (default_ || tool_use_) && warnings_.empty();
  }

 private:
  void read_templates(const tokenizers::JsonNode& root, const std::string& file_name);
  void adopt(std::optional<Template>& place, const tokenizers::ModelFile& file);

  std::optional<Template> default_;
  std::optional<Template> tool_use_;
  MessageForm default_form_;
  MessageForm tool_use_form_;
  std::vector<tokenizers::ModelConfig::NamedToken> tokens_;
  std::vector<std::string> warnings_;
};

}  // namespace tokserve::chat

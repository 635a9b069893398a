#include "core/template_trials.hpp"

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "chat/parse_json.hpp"
#include "chat/prompt_renderer.hpp"

namespace tokserve::core {
namespace {

constexpr const char* kTrialTools = R"([{"type": "function", "function": {
  "name": "find", "description": "Finds it.", "parameters": {"type": "object", "required": ["what"],
  "properties": {"what": {"type": "string", "description": "It."}}}}}])";

std::optional<std::string> trial_prompt(const Model& model, bool has_tools, chat::Value messages) {
  chat::Arena arena;
  chat::Conversation conversation;
  conversation.messages = messages;
  if (has_tools) conversation.tools = *chat::parse_json(kTrialTools, arena);
  try {
    return std::string(chat::PromptRenderer().render(model.chat(), conversation, {}, [] {}).text);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool shows_call(const Model& model, bool has_tools, const ToolCallForm& form) {
  const std::string messages =
      std::string(R"([{"role": "user", "content": "Hi"}, {"role": "assistant", "content": )") +
      (form.blank_content.is_none() ? "null" : R"("")") +
      R"(, "tool_calls": [{"id": "abcdefghi", "type": "function", "function": {"name": "find",)" +
      (form.spells_arguments ? R"("arguments": "{\"what\": \"qzxjv\"}"}}]}])"
                             : R"("arguments": {"what": "qzxjv"}}}]}])");
  chat::Arena arena;
  const std::string prompt =
      trial_prompt(model, has_tools, *chat::parse_json(messages, arena)).value_or("");
  // A template that prints a dict as Python does was written for a string.
  return prompt.find("qzxjv") != std::string::npos && prompt.find("{'what'") == std::string::npos;
}

}  // namespace

ToolCallForm find_tool_call_form(const Model& model, bool has_tools) {
  for (const bool spells_arguments : {false, true}) {
    for (const chat::Value content : {chat::Value::string(""), chat::Value::none()}) {
      const ToolCallForm form{spells_arguments, content};
      if (shows_call(model, has_tools, form)) return form;
    }
  }
  return {};
}

bool drops_role(const Model& model, bool has_tools, std::string_view role) {
  chat::Arena arena;
  const chat::Value user = *chat::parse_json(R"({"role": "user", "content": "Hi"})", arena);
  const chat::Value own =
      arena.with(*chat::parse_json(R"({"content": "qzxjv"})", arena), "role", arena.string(role));
  // Some roles have their place only before the first question, and others after it.
  for (const auto& messages : {std::array{own, user}, std::array{user, own}}) {
    const std::optional<std::string> prompt =
        trial_prompt(model, has_tools, chat::Value::list(messages));
    if (!prompt || prompt->find("qzxjv") != std::string::npos) return false;
  }
  return true;
}

}  // namespace tokserve::core

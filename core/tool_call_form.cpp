#include "core/tool_call_form.hpp"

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

bool shows_call(const Model& model, bool has_tools, const ToolCallForm& form) {
  const std::string messages =
      std::string(R"([{"role": "user", "content": "Hi"}, {"role": "assistant", "content": )") +
      (form.blank_content.is_none() ? "null" : R"("")") +
      R"(, "tool_calls": [{"id": "abcdefghi", "type": "function", "function": {"name": "find",)" +
      (form.spells_arguments ? R"("arguments": "{\"what\": \"qzxjv\"}"}}]}])"
                             : R"("arguments": {"what": "qzxjv"}}}]}])");
  chat::Arena arena;
  chat::Conversation conversation;
  conversation.messages = *chat::parse_json(messages, arena);
  if (has_tools) conversation.tools = *chat::parse_json(kTrialTools, arena);
  try {
    chat::PromptRenderer renderer;
    const std::string_view prompt = renderer.render(model.chat(), conversation, {}, [] {}).text;
    // A template that prints a dict as Python does was written for a string.
    return prompt.find("qzxjv") != std::string_view::npos &&
           prompt.find("{'what'") == std::string_view::npos;
  } catch (const InputError&) {
    return false;
  }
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

}  // namespace tokserve::core

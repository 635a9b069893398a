#include "core/template_trials.hpp"

#include <array>
#include <initializer_list>
#include <optional>
#include <span>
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

constexpr std::string_view kTrialUser = R"({"role": "user", "content": "Hi"})";
constexpr std::string_view kSought = "qzxjv";

// Nothing if the template raises an error.
std::optional<std::string> trial_prompt(const Model& model, bool has_tools,
                                        std::span<const chat::Value> messages,
                                        chat::Value variables = chat::Value::dict({})) {
  chat::Arena arena;
  chat::Conversation conversation;
  conversation.messages = chat::Value::list(messages);
  conversation.variables = variables;
  if (has_tools) conversation.tools = *chat::parse_json(kTrialTools, arena);
  chat::PromptRenderer renderer;
  try {
    if (const chat::Family* family = model.family(/*is_preferred=*/false)) {
      return std::string(family->render(conversation, renderer.start({}, [] {}), {}).prompt.text);
    }
    return std::string(renderer.render(model.chat(), conversation, {}, [] {}).text);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool lacks_sought(const std::optional<std::string>& prompt) noexcept {
  return prompt && prompt->find(kSought) == std::string::npos;
}

// The assistant's message, with a call for each of `arguments`.
chat::Value trial_calls(const ToolCallForm& form, chat::Value content,
                        std::initializer_list<std::string_view> arguments, chat::Arena& arena) {
  std::string calls;
  for (const std::string_view argument : arguments) {
    calls.append(calls.empty() ? R"({"id": "abcdefghi",)" : R"(, {"id": "bcdefghij",)")
        .append(R"("type": "function", "function": {"name": "find", "arguments": )")
        .append(form.spells_arguments ? R"("{\"what\": \")" : R"({"what": ")")
        .append(argument)
        .append(form.spells_arguments ? R"(\"}"}})" : R"("}}})");
  }
  const std::string message = R"({"role": "assistant", "tool_calls": [)" + calls + "]}";
  return arena.with(*chat::parse_json(message, arena), "content", content);
}

}  // namespace

ToolCallForm find_tool_call_form(const Model& model, bool has_tools) {
  chat::Arena arena;
  const chat::Value user = *chat::parse_json(kTrialUser, arena);
  ToolCallForm form;
  const auto prompt_with = [&](chat::Value content,
                               std::initializer_list<std::string_view> arguments) {
    const std::array messages{user, trial_calls(form, content, arguments, arena)};
    return trial_prompt(model, has_tools, messages);
  };
  bool was_dropped = false;
  bool was_shown = false;
  for (const bool spells_arguments : {false, true}) {
    for (const chat::Value content : {chat::Value::string(""), chat::Value::none()}) {
      form = {spells_arguments, content};
      const std::optional<std::string> prompt = prompt_with(content, {kSought});
      if (!prompt) continue;
      (lacks_sought(prompt) ? was_dropped : was_shown) = true;
      // A template that prints a dict as Python does was written for a string.
      if (lacks_sought(prompt) || prompt->find("{'what'") != std::string::npos) continue;
      form.drops_calls_beside_text =
          lacks_sought(prompt_with(chat::Value::string("So"), {kSought}));
      form.drops_later_calls = lacks_sought(prompt_with(content, {"it", kSought}));
      return form;
    }
  }
  return {.drops_calls = was_dropped && !was_shown};
}

bool drops_role(const Model& model, bool has_tools, std::string_view role) {
  chat::Arena arena;
  const chat::Value user = *chat::parse_json(kTrialUser, arena);
  chat::Value own = *chat::parse_json(R"({"name": "find", "tool_call_id": "abcdefghi"})", arena);
  own = arena.with(arena.with(own, "role", arena.string(role)), "content", arena.string(kSought));
  const ToolCallForm form = find_tool_call_form(model, has_tools);
  const chat::Value call = trial_calls(form, form.blank_content, {"it"}, arena);
  // A role may have its place only before the first question, after it, or after a call.
  return lacks_sought(trial_prompt(model, has_tools, std::array{own, user})) &&
         lacks_sought(trial_prompt(model, has_tools, std::array{user, own})) &&
         lacks_sought(trial_prompt(model, has_tools, std::array{user, call, own}));
}

std::string sample_prompts(const Model& model, chat::Value variables) {
  chat::Arena arena;
  const std::array messages{*chat::parse_json(kTrialUser, arena)};
  return trial_prompt(model, /*has_tools=*/false, messages, variables).value_or("") +
         trial_prompt(model, /*has_tools=*/true, messages, variables).value_or("");
}

}  // namespace tokserve::core

#include "server/api/dialects/openai_chat.hpp"

#include <optional>
#include <string_view>

#include "base/errors.hpp"
#include "core/json/fields.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "server/api/dialects/openai_messages.hpp"
#include "server/api/dialects/openai_tools.hpp"
#include "server/api/dialects/prompt_fields.hpp"

namespace tokserve::api {
namespace {

using chat::Value;

Value read_template_variables(core::JsonValue body, chat::Arena& arena) {
  const std::optional<core::JsonValue> kwargs =
      core::read_optional_object("chat_template_kwargs", body);
  if (body.member("chat_template") || (kwargs && kwargs->member("chat_template"))) {
    throw InputError(
        "a request cannot bring its own chat_template; set the model's in the server's config",
        "chat_template");
  }
  return kwargs ? kwargs->to_chat_value(arena) : Value::dict({});
}

std::optional<std::string_view> string_within(std::optional<core::JsonValue> object,
                                              std::string_view key) {
  const std::optional<core::JsonValue> value = object ? object->member(key) : std::nullopt;
  return value ? value->string() : std::nullopt;
}

// `reasoning` is the Responses API's form of the effort, and `thinking` is Anthropic's switch.
// Other clients send a bare switch or effort under those names.
Value with_reasoning(Value variables, core::JsonValue body, ChatRules rules, chat::Arena& arena) {
  const std::optional<core::JsonValue> reasoning = body.member("reasoning");
  const std::optional<core::JsonValue> thinking = body.member("thinking");
  std::optional<std::string_view> effort = string_within(body, "reasoning");
  for (const auto& given :
       {string_within(body, "reasoning_effort"), string_within(reasoning, "effort"),
        string_within(thinking, "effort")}) {
    if (given) effort = given;
  }
  if (effort == "off") effort = "none";

  std::optional<bool> thinks;
  if ((thinking && thinking->is_object()) ||
      (reasoning && read_flag(*reasoning, "enabled", false))) {
    thinks = true;
  }
  if (effort) thinks = effort != "none";
  if (const auto type = string_within(thinking, "type")) thinks = type != "disabled";
  for (const std::optional<core::JsonValue>& given : {reasoning, thinking}) {
    if (given && given->boolean()) thinks = given->boolean();
  }
  if (effort) {
    variables = arena.with(variables, "reasoning_effort", Value::string(*effort));
  } else if (const auto level = body.member("reasoning_effort")) {  // Some models take a number.
    variables = arena.with(variables, "reasoning_effort", level->to_chat_value(arena));
  }
  if (!thinks) return variables;

  const auto set_unless_given = [&](std::string_view name) {
    if (!variables.find(name).is_undefined()) return;
    variables = arena.with(variables, name, Value::boolean(*thinks));
  };
  set_unless_given("enable_thinking");
  if (rules == ChatRules::kSglang || reasoning || thinking) set_unless_given("thinking");
  return variables;
}

// Some templates write the schema into the prompt.
Value with_response_format(Value variables, core::JsonValue body, chat::Arena& arena) {
  const std::optional<core::JsonValue> format = body.member("response_format");
  if (!format || !variables.find("response_format").is_undefined()) return variables;
  const std::optional<std::string_view> type = string_within(format, "type");
  if (type != "json_object" && type != "json_schema") return variables;
  return arena.with(variables, "response_format", format->to_chat_value(arena));
}

Value variable_or_none(const chat::Conversation& conversation, std::string_view name) {
  const Value value = conversation.variables.find(name);
  return value.is_undefined() ? Value::none() : value;
}

}  // namespace

void read_openai_chat(Call& call, core::JsonValue body, core::EncodeRequest& request,
                      ChatRules rules) {
  begin_foreign_request(model_of_body(call, body), request);
  const core::JsonValue messages = read_required(body, "messages");
  refuse_prompt_fields_besides_chat(body);
  // The template writes its own.
  request.options.add_special_tokens = read_flag(body, "add_special_tokens", false);
  chat::Arena& arena = request.arena;
  const chat::MemoryGuard guard = call.memory_guard();
  arena.reset(guard);

  chat::Conversation& conversation = request.conversation.emplace();
  conversation.param = "messages";
  conversation.variables = with_reasoning(read_template_variables(body, arena), body, rules, arena);
  conversation.continue_final_message = read_flag(body, "continue_final_message", false);
  // SGLang's clients send continue_final_message alone.
  conversation.add_generation_prompt =
      read_flag(body, "add_generation_prompt", !conversation.continue_final_message);
  conversation.documents = variable_or_none(conversation, "documents");
  if (const auto documents = body.member("documents")) {
    if (!documents->is_list()) core::refuse_value("documents", "a list", *documents);
    conversation.documents = documents->to_chat_value(arena);
  }
  conversation.tools = read_tools(body, arena);
  if (conversation.tools.is_none()) conversation.tools = variable_or_none(conversation, "tools");
  if (rules == ChatRules::kSglang) {
    conversation.variables = with_response_format(conversation.variables, body, arena);
    conversation.tools = chosen_tools(body, conversation.tools);
  }

  const chat::Template& chosen =
      request.model->chat().choose(!conversation.tools.is_none(), "messages");
  conversation.messages =
      rewrite_messages(read_system_prompt(body, arena), messages, chosen, arena, guard);
}

}  // namespace tokserve::api

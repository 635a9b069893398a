#include "server/dialects/openai_chat.hpp"

#include <optional>
#include <string_view>

#include "server/dialects/foreign_request.hpp"
#include "server/dialects/openai_messages.hpp"
#include "server/dialects/openai_tools.hpp"
#include "server/dialects/prompt_fields.hpp"
#include "server/json/fields.hpp"
#include "tokenizers/errors.hpp"

namespace tokserve {
namespace {

using chat::Value;

Value read_template_variables(JsonValue body, chat::Arena& arena) {
  const std::optional<JsonValue> kwargs = read_optional_object("chat_template_kwargs", body);
  if (body.member("chat_template") || (kwargs && kwargs->member("chat_template"))) {
    throw InputError(
        "a request cannot bring its own chat_template; set the model's in the server's config",
        "chat_template");
  }
  return kwargs ? kwargs->to_chat_value(arena) : Value::dict({});
}

// `reasoning` is the Responses API's form of the effort, and `thinking` is Anthropic's switch.
Value with_reasoning(Value variables, JsonValue body, ChatRules rules, chat::Arena& arena) {
  const std::optional<JsonValue> reasoning = read_optional_object("reasoning", body);
  const std::optional<JsonValue> thinking = read_optional_object("thinking", body);
  std::optional<std::string_view> effort = read_optional_string("reasoning_effort", body);
  for (const std::optional<JsonValue>& object : {reasoning, thinking}) {
    if (object && object->member("effort")) effort = read_optional_string("effort", *object);
  }
  if (effort == "off") effort = "none";

  std::optional<bool> thinks;
  if (thinking || (reasoning && read_flag(*reasoning, "enabled", false))) thinks = true;
  if (effort) thinks = effort != "none";
  if (const auto type = thinking ? read_optional_string("type", *thinking) : std::nullopt) {
    thinks = type != "disabled";
  }
  if (!thinks) return variables;

  if (effort) variables = arena.with(variables, "reasoning_effort", Value::string(*effort));
  const auto set_unless_given = [&](std::string_view name) {
    if (!variables.find(name).is_undefined()) return;
    variables = arena.with(variables, name, Value::boolean(*thinks));
  };
  set_unless_given("enable_thinking");
  if (rules == ChatRules::kSglang || reasoning || thinking) set_unless_given("thinking");
  return variables;
}

// Some templates write the schema into the prompt.
Value with_response_format(Value variables, JsonValue body, chat::Arena& arena) {
  const std::optional<JsonValue> format = read_optional_object("response_format", body);
  if (!format || !variables.find("response_format").is_undefined()) return variables;
  const std::optional<std::string_view> type = read_optional_string("type", *format);
  if (type != "json_object" && type != "json_schema") return variables;
  return arena.with(variables, "response_format", format->to_chat_value(arena));
}

Value variable_or_none(const chat::Conversation& conversation, std::string_view name) {
  const Value value = conversation.variables.find(name);
  return value.is_undefined() ? Value::none() : value;
}

}  // namespace

void read_openai_chat(Call& call, JsonValue body, EncodeRequest& request, ChatRules rules) {
  begin_foreign_request(model_of_body(call, body), request);
  const JsonValue messages = read_required(body, "messages");
  refuse_prompt_fields_besides_chat(body);
  // The template writes its own.
  request.options.add_special_tokens = read_flag(body, "add_special_tokens", false);
  chat::Arena& arena = request.arena;
  const chat::MemoryGuard guard = [&call](std::size_t bytes) { call.reserve(bytes); };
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
    if (!documents->is_list()) refuse_value("documents", "a list", *documents);
    conversation.documents = documents->to_chat_value(arena);
  }
  conversation.tools = read_tools(body, arena);
  if (conversation.tools.is_none()) conversation.tools = variable_or_none(conversation, "tools");
  if (rules == ChatRules::kSglang) {
    conversation.variables = with_response_format(conversation.variables, body, arena);
    conversation.tools = read_tool_choice(body, conversation.tools).tools;
  }

  const chat::Template& chosen =
      request.model->chat().choose(!conversation.tools.is_none(), "messages");
  conversation.messages =
      rewrite_messages(read_system_prompt(body, arena), messages, chosen, arena, guard);
}

}  // namespace tokserve

#include "server/api/dialects/openai_chat.hpp"

#include <optional>
#include <string_view>

#include "core/json/fields.hpp"
#include "server/api/dialects/chat_request.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "server/api/dialects/openai_messages.hpp"
#include "server/api/dialects/openai_tools.hpp"
#include "server/api/dialects/prompt_fields.hpp"

namespace tokserve::api {
namespace {

using chat::Value;

std::optional<std::string_view> string_within(std::optional<core::JsonValue> object,
                                              std::string_view key) {
  const std::optional<core::JsonValue> value = object ? object->member(key) : std::nullopt;
  return value ? value->string() : std::nullopt;
}

// `reasoning` is the Responses API's form of the effort, and `thinking` is Anthropic's switch.
// Other clients send a bare switch or effort under those names.
void read_reasoning(core::JsonValue body, ChatRules rules, core::EncodeRequest& request) {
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
  chat::Arena& arena = request.arena;
  Value& variables = request.conversation->variables;
  if (effort) {
    variables = arena.with(variables, "reasoning_effort", Value::string(*effort));
  } else if (const auto level = body.member("reasoning_effort")) {  // Some models take a number.
    variables = arena.with(variables, "reasoning_effort", level->to_chat_value(arena));
  }
  if (!thinks) return;
  set_variable_unless_given("enable_thinking", Value::boolean(*thinks), request);
  if (family_of(request) != nullptr) return;  // There `thinking` would beat the request's own.
  if (rules == ChatRules::kSglang || reasoning || thinking) {
    set_variable_unless_given("thinking", Value::boolean(*thinks), request);
  }
}

// Some templates write the schema into the prompt.
void read_response_format(core::JsonValue body, core::EncodeRequest& request) {
  const std::optional<core::JsonValue> format = body.member("response_format");
  const std::optional<std::string_view> type = string_within(format, "type");
  if (type != "json_object" && type != "json_schema") return;
  set_variable_unless_given("response_format", format->to_chat_value(request.arena), request);
}

}  // namespace

void read_openai_chat(Call& call, core::JsonValue body, core::EncodeRequest& request,
                      ChatRules rules) {
  chat::Conversation& conversation = begin_chat_request(call, body, "messages", request);
  conversation.prefers_family = rules != ChatRules::kLlamaCpp;
  (void)read_required(body, "messages");  // Its absence is the first thing to report.
  refuse_prompt_fields_besides(body, "messages",
                               {"system", "instructions", "tools", "functions", "documents"});
  request.options.add_special_tokens = read_flag(body, "add_special_tokens", false);
  read_reasoning(body, rules, request);
  conversation.continue_final_message = read_flag(body, "continue_final_message", false);
  // SGLang's clients send continue_final_message alone.
  conversation.add_generation_prompt =
      read_flag(body, "add_generation_prompt", !conversation.continue_final_message);
  if (const auto documents = body.member("documents")) {
    if (!documents->is_list()) core::refuse_value("documents", "a list", *documents);
    conversation.documents = documents->to_chat_value(request.arena);
  }
  set_tools(read_tools(body, request.arena), conversation);
  if (rules == ChatRules::kSglang || family_of(request) != nullptr) {
    read_response_format(body, request);
  }
  if (rules == ChatRules::kSglang) conversation.tools = chosen_tools(body, conversation.tools);
  conversation.messages =
      read_openai_messages(body, message_form_of(request), request.arena, call.memory_guard());
}

}  // namespace tokserve::api

#include "server/dialects/openai_chat.hpp"

#include <optional>
#include <string_view>

#include "server/dialects/foreign_request.hpp"
#include "server/dialects/openai_messages.hpp"
#include "server/dialects/openai_tools.hpp"
#include "server/json/fields.hpp"
#include "tokenizers/errors.hpp"

namespace tokserve {
namespace {

using chat::Value;

Value read_template_variables(JsonValue body, chat::Arena& arena) {
  const std::optional<JsonValue> kwargs = body.member("chat_template_kwargs");
  if (body.member("chat_template") || (kwargs && kwargs->member("chat_template"))) {
    throw InputError(
        "a request cannot bring its own chat_template; set the model's in the server's config",
        "chat_template");
  }
  if (!kwargs) return Value::dict({});
  if (!kwargs->is_object()) refuse_value("chat_template_kwargs", "an object", *kwargs);
  return kwargs->to_chat_value(arena);
}

Value variable_or_none(const chat::Conversation& conversation, std::string_view name) {
  const Value value = conversation.variables.find(name);
  return value.is_undefined() ? Value::none() : value;
}

}  // namespace

void read_openai_messages(Call& call, JsonValue body, EncodeRequest& request) {
  begin_foreign_request(model_of_body(call, body), request);
  // The template writes its own.
  request.options.add_special_tokens = read_flag(body, "add_special_tokens", false);
  chat::Arena& arena = request.arena;
  const chat::MemoryGuard guard = [&call](std::size_t bytes) { call.reserve(bytes); };
  arena.reset(guard);

  chat::Conversation& conversation = request.conversation.emplace();
  conversation.param = "messages";
  conversation.variables = read_template_variables(body, arena);
  conversation.continue_final_message = read_flag(body, "continue_final_message", false);
  // SGLang's clients send continue_final_message alone.
  conversation.add_generation_prompt =
      read_flag(body, "add_generation_prompt", !conversation.continue_final_message);
  conversation.documents = variable_or_none(conversation, "documents");
  const std::optional<JsonValue> tools = body.member("tools");
  conversation.tools =
      tools ? rewrite_tools(*tools, arena) : variable_or_none(conversation, "tools");

  const JsonValue messages = read_required(body, "messages");
  const chat::Template& chosen =
      request.model->chat().choose(!conversation.tools.is_none(), "messages");
  conversation.messages = rewrite_messages(messages, chosen, arena, guard);
}

void read_openai_chat(Call& call, JsonValue body, EncodeRequest& request) {
  read_openai_messages(call, body, request);
  chat::Conversation& conversation = *request.conversation;
  if (const auto documents = body.member("documents")) {
    if (!documents->is_list()) refuse_value("documents", "a list", *documents);
    conversation.documents = documents->to_chat_value(request.arena);
  }
  const std::optional<std::string_view> effort = read_optional_string("reasoning_effort", body);
  if (!effort) return;
  Value& variables = conversation.variables;
  variables = request.arena.with(variables, "reasoning_effort", Value::string(*effort));
  if (variables.find("enable_thinking").is_undefined()) {
    variables = request.arena.with(variables, "enable_thinking", Value::boolean(effort != "none"));
  }
}

}  // namespace tokserve

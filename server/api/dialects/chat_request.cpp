#include "server/api/dialects/chat_request.hpp"

#include <optional>
#include <string>

#include "base/errors.hpp"
#include "core/json/fields.hpp"
#include "server/api/dialects/foreign_request.hpp"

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

Value variable_or_none(const chat::Conversation& conversation, std::string_view name) {
  const Value value = conversation.variables.find(name);
  return value.is_undefined() ? Value::none() : value;
}

}  // namespace

chat::Conversation& begin_chat_request(Call& call, core::JsonValue body, std::string_view param,
                                       core::EncodeRequest& request) {
  begin_foreign_request(model_of_body(call, body), request);
  request.options.add_special_tokens = false;  // The template writes its own.
  request.arena.reset(call.memory_guard());
  chat::Conversation& conversation = request.conversation.emplace();
  conversation.param = param;
  conversation.cache_salt = core::read_cache_salt(body);
  conversation.prefers_family = true;
  conversation.add_generation_prompt = true;
  conversation.variables = read_template_variables(body, request.arena);
  conversation.documents = variable_or_none(conversation, "documents");
  return conversation;
}

void set_tools(std::span<const Value> tools, chat::Conversation& conversation) {
  conversation.tools = tools.empty() ? variable_or_none(conversation, "tools") : Value::list(tools);
}

void set_reasoning_effort(std::string_view effort, core::EncodeRequest& request) {
  Value& variables = request.conversation->variables;
  variables = request.arena.with(variables, "reasoning_effort", Value::string(effort));
  set_variable_unless_given("enable_thinking", Value::boolean(effort != "none"), request);
}

void set_variable_unless_given(std::string_view name, Value value, core::EncodeRequest& request) {
  Value& variables = request.conversation->variables;
  if (variables.find(name).is_undefined()) variables = request.arena.with(variables, name, value);
}

void leave_final_message_open(chat::Conversation& conversation) noexcept {
  conversation.continue_final_message = true;
  conversation.add_generation_prompt = false;
}

void refuse_chat_keys(const BodyField& message) {
  for (const std::string_view key :
       {"tool_calls", "function_call", "reasoning", "reasoning_content"}) {
    message.refuse_member(key, "belongs to Chat Completions, and would not reach the prompt");
  }
}

const chat::Family* family_of(const core::EncodeRequest& request) noexcept {
  return request.model->family(request.conversation->prefers_family);
}

const chat::MessageForm& message_form_of(const core::EncodeRequest& request) {
  static constexpr chat::MessageForm kOpenAis{
      .is_only_counted = true, .knows_developer = true, .takes_later_system = true};
  if (request.model->message_rule() != nullptr) return kOpenAis;
  static constexpr chat::MessageForm kAsSent{.is_as_sent = true};
  if (family_of(request) != nullptr) return kAsSent;
  const chat::Conversation& conversation = *request.conversation;
  return request.model->chat().message_form(!conversation.tools.is_none(),
                                            std::string(conversation.param));
}

}  // namespace tokserve::api

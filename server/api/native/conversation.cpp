#include "server/api/native/conversation.hpp"

#include <optional>
#include <string_view>

#include "core/json/fields.hpp"
#include "core/template_variables.hpp"

namespace tokserve::api {
namespace {

chat::Value read_objects(std::string_view field, core::JsonValue body, chat::Arena& arena) {
  const std::optional<core::JsonValue> list = body.member(field);
  if (!list) return chat::Value::none();
  if (!list->is_list()) core::refuse_value(field, "a list of objects", *list);
  std::size_t index = 0;
  list->for_each_element([&](core::JsonValue item) {
    if (!item.is_object()) core::refuse_value(core::indexed(field, index), "an object", item);
    ++index;
  });
  return list->to_chat_value(arena);
}

chat::Value read_variables(core::JsonValue object, chat::Arena& arena) {
  if (!object.is_object()) core::refuse_value("chat_template_kwargs", "an object", object);
  const chat::Value variables = object.to_chat_value(arena);
  core::check_template_variables(variables);
  return variables;
}

void read_continuation(core::JsonValue value, chat::Conversation& conversation) {
  if (const auto field = value.string()) {
    conversation.continue_final_message = !field->empty();
    conversation.continued_field = *field;
  } else if (const auto is_set = value.boolean()) {
    conversation.continue_final_message = *is_set;
  } else {
    core::refuse_value("continue_final_message", "true, false or the name of a message's field",
                       value);
  }
}

}  // namespace

chat::Conversation read_conversation(core::JsonValue body, chat::Arena& arena) {
  chat::Conversation conversation;
  conversation.messages = read_objects("conversation", body, arena);
  conversation.tools = read_objects("tools", body, arena);
  conversation.documents = read_objects("documents", body, arena);
  if (const auto value = body.member("chat_template_kwargs")) {
    conversation.variables = read_variables(*value, arena);
  }
  if (const auto value = body.member("add_generation_prompt")) {
    conversation.add_generation_prompt = core::read_boolean("add_generation_prompt", *value);
  }
  if (const auto value = body.member("continue_final_message")) {
    read_continuation(*value, conversation);
  }
  conversation.cache_salt = core::read_cache_salt(body);
  return conversation;
}

}  // namespace tokserve::api

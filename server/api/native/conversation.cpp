#include "server/api/native/conversation.hpp"

#include <optional>
#include <string_view>

#include "core/json/fields.hpp"
#include "core/template_variables.hpp"

namespace tokserve {
namespace {

chat::Value read_objects(std::string_view field, JsonValue body, chat::Arena& arena) {
  const std::optional<JsonValue> list = body.member(field);
  if (!list) return chat::Value::none();
  if (!list->is_list()) refuse_value(field, "a list of objects", *list);
  std::size_t index = 0;
  list->for_each_element([&](JsonValue item) {
    if (!item.is_object()) refuse_value(indexed(field, index), "an object", item);
    ++index;
  });
  return list->to_chat_value(arena);
}

chat::Value read_variables(JsonValue object, chat::Arena& arena) {
  if (!object.is_object()) refuse_value("chat_template_kwargs", "an object", object);
  const chat::Value variables = object.to_chat_value(arena);
  check_template_variables(variables);
  return variables;
}

void read_continuation(JsonValue value, chat::Conversation& conversation) {
  if (const auto field = value.string()) {
    conversation.continue_final_message = !field->empty();
    conversation.continued_field = *field;
  } else if (const auto is_set = value.boolean()) {
    conversation.continue_final_message = *is_set;
  } else {
    refuse_value("continue_final_message", "true, false or the name of a message's field", value);
  }
}

}  // namespace

chat::Conversation read_conversation(JsonValue body, chat::Arena& arena) {
  chat::Conversation conversation;
  conversation.messages = read_objects("conversation", body, arena);
  conversation.tools = read_objects("tools", body, arena);
  conversation.documents = read_objects("documents", body, arena);
  if (const auto value = body.member("chat_template_kwargs")) {
    conversation.variables = read_variables(*value, arena);
  }
  if (const auto value = body.member("add_generation_prompt")) {
    conversation.add_generation_prompt = read_boolean("add_generation_prompt", *value);
  }
  if (const auto value = body.member("continue_final_message")) {
    read_continuation(*value, conversation);
  }
  return conversation;
}

}  // namespace tokserve

#pragma once

#include <string>
#include <string_view>

#include "chat/values/value.hpp"
#include "core/model.hpp"

// What trial renders tell of a model's template.
namespace tokserve::core {

// How a model's template wants a message with tool calls. Data sets store them in every way.
struct ToolCallForm {
  bool spells_arguments = false;  // They are a string of JSON, and not an object.
  chat::Value blank_content = chat::Value::string("");  // Of a message that has only calls.
  // What the template leaves out with no error.
  bool drops_calls = false;
  bool drops_calls_beside_text = false;
  bool drops_later_calls = false;
};

// The first form in which a trial render shows a call. For a template that shows none, the usual.
[[nodiscard]] ToolCallForm find_tool_call_form(const Model& model, bool has_tools);

// Whether a trial render leaves out a message of that role, with no error.
[[nodiscard]] bool drops_role(const Model& model, bool has_tools, std::string_view role);

// Prompts that show whatever the template takes from outside a conversation, such as the date.
[[nodiscard]] std::string sample_prompts(const Model& model, chat::Value variables);

}  // namespace tokserve::core

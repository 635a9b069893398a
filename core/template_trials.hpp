#pragma once

#include <string_view>

#include "chat/values/value.hpp"
#include "core/model.hpp"

// What trial renders tell of a model's template.
namespace tokserve::core {

// How a model's template wants a message with tool calls. Data sets store them in every way.
struct ToolCallForm {
  bool spells_arguments = false;  // They are a string of JSON, and not an object.
  chat::Value blank_content = chat::Value::string("");  // Of a message that has only calls.
};

// The first form in which a trial render shows a call. For a template that shows none, the usual.
[[nodiscard]] ToolCallForm find_tool_call_form(const Model& model, bool has_tools);

// Whether a trial render leaves out a message of that role, with no error.
[[nodiscard]] bool drops_role(const Model& model, bool has_tools, std::string_view role);

}  // namespace tokserve::core

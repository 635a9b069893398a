#pragma once

#include "chat/values/value.hpp"
#include "core/model.hpp"

namespace tokserve::core {

// How a model's template wants a message with tool calls. Data sets store them in every way.
struct ToolCallForm {
  bool spells_arguments = false;  // They are a string of JSON, and not an object.
  chat::Value blank_content = chat::Value::string("");  // Of a message that has only calls.
};

// The first form in which a trial render shows a call. For a template that shows none, the usual.
[[nodiscard]] ToolCallForm find_tool_call_form(const Model& model, bool has_tools);

}  // namespace tokserve::core

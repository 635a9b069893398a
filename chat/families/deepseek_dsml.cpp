#include <array>
#include <optional>

#include "base/messages.hpp"
#include "chat/families/deepseek.hpp"

namespace tokserve::chat::families::deepseek {
namespace {

constexpr std::string_view kOpen = "<｜DSML｜";
constexpr std::string_view kClose = "</｜DSML｜";

Value arguments_of(PromptWriter& out, const ToolCall& call, const Dsml& dsml) {
  if (call.arguments.is_dict()) return call.arguments;
  const std::optional<Value> parsed = out.parse(call.arguments.text());
  if (parsed && parsed->is_dict()) return *parsed;
  if (!dsml.is_v4 && call.arguments.text().empty()) return Value::dict({});
  // vLLM would leave their text out of the prompt.
  if (!dsml.is_v4) fail("the arguments of ", in_quotes(call.name), " must be a JSON object");
  return out.runtime().arena().with(Value::dict({}), "arguments", call.arguments);
}

void write_call(PromptWriter& out, const ToolCall& call, const Dsml& dsml) {
  const Role author = dsml.is_v4 ? Role::kTool : Role::kAssistant;
  out.markup(kOpen, dsml.invoke, " name=\"");
  out.text(call.name, author);
  out.markup("\">\n");
  const std::span<const DictEntry> arguments = arguments_of(out, call, dsml).entries();
  for (const DictEntry& argument : arguments) {
    out.markup(&argument == arguments.data() ? "" : "\n", kOpen, dsml.parameter, " name=\"");
    out.text(argument.key.text(), author);
    if (argument.value.is_string()) {
      out.markup(R"(" string="true">)");
      out.text(argument.value.text(), author);
    } else {
      out.markup(R"(" string="false">)");
      out.json(argument.value, kSerdeJson);
    }
    out.markup(kClose, dsml.parameter, ">");
  }
  out.markup("\n", kClose, dsml.invoke, ">\n");
}

}  // namespace

void write_calls(PromptWriter& out, const Message& message, const Dsml& dsml) {
  if (message.calls.empty()) return;
  out.markup("\n\n", kOpen, dsml.calls, ">\n");
  for (const ToolCall& call : message.calls) write_call(out, call, dsml);
  out.markup(kClose, dsml.calls, ">");
}

void write_example(PromptWriter& out, const Dsml& dsml, std::string_view name) {
  out.markup(kOpen, dsml.calls, ">\n", kOpen, dsml.invoke, " name=\"", name, "\">\n");
  out.markup(kOpen, dsml.parameter, R"( name="$PARAMETER_NAME" string="true|false">)",
             "$PARAMETER_VALUE", kClose, dsml.parameter, ">\n...\n", kClose, dsml.invoke, ">\n");
  out.markup(kOpen, dsml.invoke, " name=\"", name, "2\">\n...\n", kClose, dsml.invoke, ">\n");
  out.markup(kClose, dsml.calls, ">");
}

void write_schemas(PromptWriter& out, std::span<const Tool> tools) {
  for (const Tool& tool : tools) {
    std::array<DictEntry, 4> entries;
    std::size_t count = 0;
    const auto add = [&](std::string_view key, Value value) {
      entries.at(count++) = {Value::string(key), value};
    };
    add("name", Value::string(tool.name));
    if (!tool.description.is_none()) add("description", tool.description);
    add("parameters", tool.parameters);
    if (!tool.strict.is_none()) add("strict", tool.strict);
    if (&tool != tools.data()) out.markup("\n");
    out.json(Value::dict(std::span(entries).first(count)), kSerdeJson);
  }
}

}  // namespace tokserve::chat::families::deepseek

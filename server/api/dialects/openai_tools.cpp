#include "server/api/dialects/openai_tools.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "chat/parse_json.hpp"
#include "core/json/fields.hpp"

namespace tokserve::api {
namespace {

using chat::DictEntry;
using chat::Value;

// Calls visit(element, its name for errors) for each of a list that may be absent.
template <typename Visit>
void for_each_listed(std::optional<core::JsonValue> list, const std::string& field,
                     const Visit& visit) {
  if (!list) return;
  if (!list->is_list()) core::refuse_value(field, "a list", *list);
  std::size_t index = 0;
  list->for_each_element(
      [&](core::JsonValue element) { visit(element, core::indexed(field, index++)); });
}

// Of a tool or a call.
core::JsonValue function_within(core::JsonValue element, const std::string& field) {
  const std::optional<core::JsonValue> type = element.member("type");
  const std::optional<core::JsonValue> function = element.member("function");
  if ((type && type->string() != "function") || !function || !function->is_object()) {
    throw InputError(field + R"( must be like {"type":"function","function":{...}})", field);
  }
  return *function;
}

Value around_function(Value function, chat::Arena& arena) {
  const auto entries = std::to_array<DictEntry>(
      {{Value::string("type"), Value::string("function")}, {Value::string("function"), function}});
  return arena.dict(entries);
}

Value tool_of_function(core::JsonValue function, const std::string& field, chat::Arena& arena) {
  if (const auto name = function.member("name"); !name || !name->string()) {
    throw InputError(field + ".name must be a string", field + ".name");
  }
  std::vector<DictEntry> entries;
  for (const std::string_view key : {"name", "description", "parameters"}) {
    const std::optional<core::JsonValue> value = function.member(key);
    entries.push_back({Value::string(key), value ? value->to_chat_value(arena) : Value::none()});
  }
  for (const std::string_view key : {"strict", "defer_loading"}) {
    const std::optional<core::JsonValue> value = function.member(key);
    if (value) entries.push_back({Value::string(key), value->to_chat_value(arena)});
  }
  return around_function(arena.dict(entries), arena);
}

// vLLM makes {} of whatever else it gets, which would leave the call's text out of the prompt.
Value with_parsed_arguments(Value function, const std::string& field, chat::Arena& arena,
                            const chat::MemoryGuard& guard) {
  std::optional<Value> arguments = function.find("arguments");
  if (arguments->is_string()) {
    const std::string_view json = arguments->text();
    const bool is_blank = json.find_first_not_of(" \t\r\n") == std::string_view::npos;
    arguments = is_blank ? Value::none() : chat::parse_json(json, arena, guard);
  }
  if (arguments && (arguments->is_undefined() || arguments->is_none())) arguments = Value::dict({});
  if (!arguments || !arguments->is_dict()) {
    const std::string name = field + ".arguments";
    throw InputError(name + (arguments ? " must be an object, or the JSON of one"
                                       : " is not valid JSON, or has a lone surrogate"),
                     name);
  }
  return arena.with(function, "arguments", *arguments);
}

}  // namespace

Value read_tools(core::JsonValue body, chat::Arena& arena) {
  std::vector<Value> tools;
  for_each_listed(
      body.member("tools"), "tools", [&](core::JsonValue given, const std::string& field) {
        Value tool = tool_of_function(function_within(given, field), field + ".function", arena);
        if (const auto value = given.member("defer_loading")) {
          tool = arena.with(tool, "defer_loading", value->to_chat_value(arena));
        }
        tools.push_back(tool);
      });
  for_each_listed(body.member("functions"), "functions",
                  [&](core::JsonValue function, const std::string& field) {
                    tools.push_back(tool_of_function(function, field, arena));
                  });
  return tools.empty() ? Value::none() : arena.list(tools);
}

ToolChoice read_tool_choice(core::JsonValue body, Value tools) {
  if (body.member("tool_choice") && body.member("function_call")) {
    throw InputError("send tool_choice or function_call, not both", "function_call");
  }
  const std::string field = body.member("tool_choice") ? "tool_choice" : "function_call";
  const std::optional<core::JsonValue> choice = body.member(field);
  if (!choice || choice->string() == "auto") return {ToolChoice::Kind::kFree, tools};
  if (choice->string() == "none") return {ToolChoice::Kind::kFree, Value::none()};

  const std::optional<core::JsonValue> name =
      choice->member("function").value_or(*choice).member("name");
  if (choice->string() != "required" && (!name || !name->string())) {
    throw InputError(field + R"( must be "none", "auto", "required" or a named function)", field);
  }
  if (!tools.is_list()) throw InputError(field + " needs tools", field);
  if (!name) return {ToolChoice::Kind::kAny, tools};
  for (const Value& tool : tools.items()) {
    const Value own = tool.find("function").find("name");
    if (!own.is_string() || own.text() != name->string()) continue;
    return {ToolChoice::Kind::kNamed, Value::list({&tool, 1})};
  }
  throw InputError(field + " names a function that is not among the tools", field);
}

Value chosen_tools(core::JsonValue body, Value tools) {
  const std::optional<core::JsonValue> choice =
      body.member("tool_choice") ? body.member("tool_choice") : body.member("function_call");
  if (!choice || tools.is_none()) return tools;
  const bool has_name = choice->member("function").value_or(*choice).member("name").has_value();
  return has_name || choice->string() == "none" ? read_tool_choice(body, tools).tools : tools;
}

Value read_tool_calls(core::JsonValue message, const std::string& place, chat::Arena& arena,
                      const chat::MemoryGuard& guard) {
  std::vector<Value> calls;
  const auto add_call = [&](core::JsonValue given, const std::string& field) {
    function_within(given, field);
    const Value call = given.to_chat_value(arena);
    const Value function =
        with_parsed_arguments(call.find("function"), field + ".function", arena, guard);
    calls.push_back(arena.with(call, "function", function));
  };
  for_each_listed(message.member("tool_calls"), place + ".tool_calls", add_call);
  if (const auto older = message.member("function_call")) {
    const std::string field = place + ".function_call";
    if (!older->is_object()) core::refuse_value(field, "an object", *older);
    const Value function = with_parsed_arguments(older->to_chat_value(arena), field, arena, guard);
    calls.push_back(around_function(function, arena));
  }
  return calls.empty() ? Value::none() : arena.list(calls);
}

}  // namespace tokserve::api

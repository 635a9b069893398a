#include "server/api/dialects/openai_tools.hpp"

#include <array>

#include "base/errors.hpp"
#include "chat/parse_json.hpp"

namespace tokserve::api {
namespace {

using chat::DictEntry;
using chat::Value;

// Of a tool or a call.
BodyField function_within(const BodyField& element) {
  const std::optional<core::JsonValue> type = element.value().member("type");
  const std::optional<core::JsonValue> function = element.value().member("function");
  if ((type && type->string() != "function") || !function || !function->is_object()) {
    element.refuse(R"(must be like {"type":"function","function":{...}})");
  }
  return element.required("function");
}

Value around_function(Value function, chat::Arena& arena) {
  const auto entries = std::to_array<DictEntry>(
      {{Value::string("type"), Value::string("function")}, {Value::string("function"), function}});
  return arena.dict(entries);
}

Value tool_of_function(const BodyField& function, chat::Arena& arena) {
  const std::optional<core::JsonValue> name = function.value().member("name");
  if (name && name->string()) return make_tool(*name->string(), function.value(), arena);
  throw InputError(function.name() + ".name must be a string", function.name() + ".name");
}

}  // namespace

Value make_tool(std::string_view name, core::JsonValue definition, chat::Arena& arena,
                std::optional<Value> parameters) {
  const auto value_of = [&](std::string_view key) {
    const std::optional<core::JsonValue> value = definition.member(key);
    return value ? value->to_chat_value(arena) : Value::none();
  };
  const std::span<DictEntry> entries = arena.allocate<DictEntry>(5);
  std::size_t size = 0;
  entries[size++] = {Value::string("name"), Value::string(name)};
  entries[size++] = {Value::string("description"), value_of("description")};
  entries[size++] = {Value::string("parameters"),
                     parameters ? *parameters : value_of("parameters")};
  for (const std::string_view key : {"strict", "defer_loading"}) {
    const Value value = value_of(key);
    if (!value.is_none()) entries[size++] = {Value::string(key), value};
  }
  return around_function(Value::dict(entries.first(size)), arena);
}

std::string_view name_of_tool(Value tool) noexcept {
  const Value name = tool.find("function").find("name");
  return name.is_string() ? name.text() : "";
}

std::span<const Value> read_tools(core::JsonValue body, chat::Arena& arena) {
  const BodyField root(body);
  chat::ArenaList<Value> tools;
  root.for_each_in("tools", [&](const BodyField& given) {
    Value tool = tool_of_function(function_within(given), arena);
    if (const auto value = given.value().member("defer_loading")) {
      tool = arena.with(tool, "defer_loading", value->to_chat_value(arena));
    }
    tools.push_back(arena, tool);
  });
  root.for_each_in("functions", [&](const BodyField& function) {
    tools.push_back(arena, tool_of_function(function, arena));
  });
  return tools.items();
}

ToolChoice force_tool_call(const std::string& field, std::optional<std::string_view> name,
                           Value tools) {
  if (!tools.is_list()) throw InputError(field + " needs tools", field);
  if (!name) return {ToolChoice::Kind::kAny, tools};
  for (const Value& tool : tools.items()) {
    if (name_of_tool(tool) == name) return {ToolChoice::Kind::kNamed, Value::list({&tool, 1})};
  }
  throw InputError(field + " names a function that is not among the tools", field);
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
  return force_tool_call(field, name ? name->string() : std::nullopt, tools);
}

Value chosen_tools(core::JsonValue body, Value tools) {
  const std::optional<core::JsonValue> choice =
      body.member("tool_choice") ? body.member("tool_choice") : body.member("function_call");
  if (!choice || tools.is_none()) return tools;
  const bool has_name = choice->member("function").value_or(*choice).member("name").has_value();
  return has_name || choice->string() == "none" ? read_tool_choice(body, tools).tools : tools;
}

// vLLM makes {} of whatever else it gets, which would leave the call's text out of the prompt.
Value read_arguments(const BodyField& call, const chat::MessageForm& form, chat::Arena& arena,
                     const chat::MemoryGuard& guard) {
  const std::optional<BodyField> given = call.member("arguments");
  if (!given) return Value::dict({});
  std::optional<Value> arguments = given->value().to_chat_value(arena);
  if (form.is_only_counted) return *arguments;
  if (arguments->is_string()) {
    const std::string_view json = arguments->text();
    const bool is_blank = json.find_first_not_of(" \t\r\n") == std::string_view::npos;
    arguments = is_blank ? Value::none() : chat::parse_json(json, arena, guard);
  }
  if (!arguments) given->refuse("is not valid JSON, or has a lone surrogate");
  if (arguments->is_none()) return Value::dict({});
  if (!arguments->is_dict()) given->refuse("must be an object, or the JSON of one");
  return *arguments;
}

chat::ArenaList<Value> read_tool_calls(const BodyField& message, const chat::MessageForm& form,
                                       chat::Arena& arena, const chat::MemoryGuard& guard) {
  chat::ArenaList<Value> calls;
  message.for_each_in("tool_calls", [&](const BodyField& given) {
    const Value arguments = read_arguments(function_within(given), form, arena, guard);
    const Value call = given.value().to_chat_value(arena);
    const Value function = arena.with(call.find("function"), "arguments", arguments);
    calls.push_back(arena, arena.with(call, "function", function));
  });
  if (const auto older = message.member("function_call")) {
    const Value arguments = read_arguments(*older, form, arena, guard);
    const Value function = arena.with(older->value().to_chat_value(arena), "arguments", arguments);
    calls.push_back(arena, around_function(function, arena));
  }
  return calls;
}

}  // namespace tokserve::api

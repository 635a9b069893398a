#include "server/api/dialects/structured_outputs.hpp"

#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "core/json/fields.hpp"
#include "core/json/value_writer.hpp"
#include "server/api/dialects/body_field.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "server/api/dialects/openai_tools.hpp"
#include "server/api/dialects/responses_input.hpp"

namespace tokserve::api {
namespace {

using chat::DictEntry;
using chat::Value;

Value object_in(chat::Arena& arena,
                std::initializer_list<std::pair<std::string_view, Value>> members) {
  std::vector<DictEntry> entries;
  entries.reserve(members.size());
  for (const auto& [key, value] : members) entries.push_back({Value::string(key), value});
  return arena.dict(entries);
}

Value list_in(chat::Arena& arena, std::initializer_list<Value> items) {
  return arena.list({items.begin(), items.size()});
}

std::string spelled_as_json(std::string_view field, Value value) {
  Output out;
  core::append_json_value(out, field, value);
  return std::string(view(out));
}

Value schema_of_arguments(Value tool, chat::Arena& arena) {
  const Value schema = tool.find("function").find("parameters");
  if (schema.is_dict() && !schema.entries().empty()) return schema;
  return object_in(arena, {{"type", Value::string("object")}, {"properties", Value::dict({})}});
}

// A reference such as #/$defs/A starts at the root, so the tools' definitions must gather there.
Value definitions_of_tools(Value tools, chat::Arena& arena) {
  std::vector<DictEntry> all;
  std::map<std::string_view, std::string> spellings;
  for (const Value tool : tools.items()) {
    const Value definitions = schema_of_arguments(tool, arena).find("$defs");
    if (!definitions.is_dict()) continue;
    for (const DictEntry& entry : definitions.entries()) {
      const std::string spelling = spelled_as_json("tools", entry.value);
      if (spellings.try_emplace(entry.key.text(), spelling).first->second != spelling) {
        throw InputError("two tools give one name in $defs different schemas", "tools");
      }
      all.push_back(entry);
    }
  }
  return arena.dict(all);
}

// A list of calls, each with a tool's name and its arguments.
Value schema_of_calls(Value tools, bool allows_several, chat::Arena& arena) {
  std::vector<Value> calls;
  for (const Value tool : tools.items()) {
    const Value name = tool.find("function").find("name");
    const Value only_name =
        object_in(arena, {{"type", Value::string("string")}, {"enum", list_in(arena, {name})}});
    const Value members =
        object_in(arena, {{"name", only_name}, {"parameters", schema_of_arguments(tool, arena)}});
    const Value both = list_in(arena, {Value::string("name"), Value::string("parameters")});
    calls.push_back(object_in(arena, {{"properties", members}, {"required", both}}));
  }
  const Value call =
      object_in(arena, {{"type", Value::string("object")}, {"anyOf", arena.list(calls)}});
  Value schema = object_in(
      arena, {{"type", Value::string("array")}, {"minItems", Value::integer(1)}, {"items", call}});
  if (!allows_several) schema = arena.with(schema, "maxItems", Value::integer(1));
  const Value definitions = definitions_of_tools(tools, arena);
  return definitions.entries().empty() ? schema : arena.with(schema, "$defs", definitions);
}

Value outputs_of_forced_call(const ToolChoice& choice, bool allows_several, chat::Arena& arena) {
  if (choice.kind == ToolChoice::Kind::kFree) return Value::none();
  const Value schema = choice.kind == ToolChoice::Kind::kNamed
                           ? schema_of_arguments(choice.tools.items().front(), arena)
                           : schema_of_calls(choice.tools, allows_several, arena);
  return object_in(arena, {{"json", schema}});
}

Value outputs_of_format(core::JsonValue body, chat::Arena& arena) {
  const std::string field = "response_format";
  const std::optional<core::JsonValue> format = core::read_optional_object(field, body);
  if (!format) return Value::none();
  const std::optional<std::string_view> type = core::read_optional_string("type", *format);
  if (type == "text") return Value::none();
  if (type == "json_object") return object_in(arena, {{"json_object", Value::boolean(true)}});
  const Value given = format->to_chat_value(arena);
  if (type == "structural_tag") {
    return object_in(arena, {{"structural_tag", arena.string(spelled_as_json(field, given))}});
  }
  const Value schema = given.find("json_schema").find("schema");
  if (type == "json_schema" && schema.is_dict()) return object_in(arena, {{"json", schema}});
  throw InputError(field +
                       " must have the type text, json_object or structural_tag, or else "
                       "json_schema with an object in json_schema.schema",
                   field);
}

// For the APIs that have the schema beside the type.
Value outputs_of_flat_format(const std::optional<BodyField>& format, chat::Arena& arena) {
  if (!format) return Value::none();
  const BodyField type = format->required("type");
  if (type.string() == "text") return Value::none();
  if (type.string() == "json_object") {
    return object_in(arena, {{"json_object", Value::boolean(true)}});
  }
  if (type.string() != "json_schema") type.refuse("must be text, json_object or json_schema");
  const BodyField schema = format->required("schema");
  if (!schema.value().is_object()) schema.refuse_value("an object");
  return object_in(arena, {{"json", schema.value().to_chat_value(arena)}});
}

Value outputs_of_anthropic_choice(const BodyField& choice, Value tools, chat::Arena& arena) {
  const BodyField type = choice.required("type");
  if (type.string() == "auto" || type.string() == "none") return Value::none();
  if (type.string() != "any" && type.string() != "tool") {
    type.refuse("must be auto, any, tool or none");
  }
  std::optional<std::string_view> name;
  if (type.string() == "tool") name = choice.required_string("name");
  return outputs_of_forced_call(force_tool_call(choice.name(), name, tools),
                                !read_flag(choice.value(), "disable_parallel_tool_use", false),
                                arena);
}

// A choice may leave out the function's namespace.
std::string_view full_name_among(Value tools, std::string_view name) {
  const std::string ending = std::string(kNamespaceSeparator).append(name);
  std::optional<std::string_view> found;
  for (const Value tool : tools.items()) {
    if (name_of_tool(tool) == name) return name;
    if (!found && name_of_tool(tool).ends_with(ending)) found = name_of_tool(tool);
  }
  return found.value_or(name);
}

ToolChoice read_responses_choice(const BodyField& choice, Value tools, chat::Arena& arena) {
  const auto of_mode = [&](const BodyField& mode, Value among) {
    if (mode.string() == "auto" || mode.string() == "none") return ToolChoice();
    if (mode.string() != "required") mode.refuse("must be none, auto or required");
    return force_tool_call(choice.name(), std::nullopt, among);
  };
  if (choice.value().string()) return of_mode(choice, tools);
  if (!tools.is_list()) choice.refuse("needs tools");
  const BodyField type = choice.required("type");
  if (type.string() == "function") {
    const std::string_view name = full_name_among(tools, choice.required_string("name"));
    return force_tool_call(choice.name(), name, tools);
  }
  if (type.string() != "allowed_tools") type.refuse("must be function or allowed_tools");
  std::set<std::string_view> names;
  choice.for_each_in("tools",
                     [&](const BodyField& tool) { names.insert(tool.required_string("name")); });
  chat::ArenaList<Value> allowed;
  for (const Value tool : tools.items()) {
    const std::string_view name = name_of_tool(tool);
    const std::size_t separator = name.find(kNamespaceSeparator);
    if (names.contains(name) ||
        (separator != std::string_view::npos &&
         names.contains(name.substr(separator + kNamespaceSeparator.size())))) {
      allowed.push_back(arena, tool);
    }
  }
  return of_mode(choice.required("mode"),
                 allowed.empty() ? Value::none() : Value::list(allowed.items()));
}

Value given_or_implied(core::JsonValue body, Value of_call, Value of_format, chat::Arena& arena) {
  const Value implied = of_call.is_none() ? of_format : of_call;
  const std::optional<core::JsonValue> given =
      core::read_optional_object("structured_outputs", body);
  if (!given) return implied;
  if (implied.is_none()) return given->to_chat_value(arena);
  throw InputError(
      "structured_outputs cannot go with a response_format or tool_choice that also limits the "
      "output",
      "structured_outputs");
}

}  // namespace

Value read_structured_outputs(core::JsonValue body, core::EncodeRequest& request) {
  chat::Arena& arena = request.arena;
  Value of_call = Value::none();
  if (request.conversation) {
    const ToolChoice choice = read_tool_choice(body, request.conversation->tools);
    of_call = outputs_of_forced_call(choice, read_flag(body, "parallel_tool_calls", true), arena);
  }
  return given_or_implied(body, of_call, outputs_of_format(body, arena), arena);
}

Value read_messages_outputs(core::JsonValue body, core::EncodeRequest& request) {
  const BodyField root(body);
  if (const auto choice = root.member("tool_choice")) {
    const Value of_call =
        outputs_of_anthropic_choice(*choice, request.conversation->tools, request.arena);
    if (!of_call.is_none()) return of_call;
  }
  if (const auto older = root.member("output_format")) older->refuse("is now output_config.format");
  const std::optional<BodyField> config = root.member("output_config");
  return outputs_of_flat_format(config ? config->member("format") : std::nullopt, request.arena);
}

Value read_responses_outputs(core::JsonValue body, core::EncodeRequest& request) {
  chat::Arena& arena = request.arena;
  const BodyField root(body);
  const bool allows_several = read_flag(body, "parallel_tool_calls", true);
  Value of_call = Value::none();
  if (const auto given = root.member("tool_choice")) {
    const ToolChoice choice = read_responses_choice(*given, request.conversation->tools, arena);
    of_call = outputs_of_forced_call(choice, allows_several, arena);
  }
  const std::optional<BodyField> text = root.member("text");
  const Value of_format =
      outputs_of_flat_format(text ? text->member("format") : std::nullopt, arena);
  return given_or_implied(body, of_call, of_format, arena);
}

}  // namespace tokserve::api

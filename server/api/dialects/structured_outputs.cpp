#include "server/api/dialects/structured_outputs.hpp"

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "core/json/fields.hpp"
#include "core/json/value_writer.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "server/api/dialects/openai_tools.hpp"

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

Value outputs_of_forced_call(core::JsonValue body, Value tools, chat::Arena& arena) {
  const ToolChoice choice = read_tool_choice(body, tools);
  const bool allows_several = read_flag(body, "parallel_tool_calls", true);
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

}  // namespace

Value read_structured_outputs(core::JsonValue body, core::EncodeRequest& request) {
  chat::Arena& arena = request.arena;
  const Value of_call = request.conversation
                            ? outputs_of_forced_call(body, request.conversation->tools, arena)
                            : Value::none();
  const Value of_format = outputs_of_format(body, arena);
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

}  // namespace tokserve::api

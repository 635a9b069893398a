#include "server/dialects/openai_tools.hpp"

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "server/json/fields.hpp"
#include "tokenizers/chat/parse_json.hpp"
#include "tokenizers/errors.hpp"

namespace tokserve {
namespace {

using chat::DictEntry;
using chat::Value;

// Gives rewrite(element, its function, its index) for each tool or call of the list.
template <typename Rewrite>
Value rewrite_functions(JsonValue list, const std::string& field, chat::Arena& arena,
                        const Rewrite& rewrite) {
  if (!list.is_list()) refuse_value(field, "a list", list);
  std::vector<Value> rewritten;
  list.for_each_element([&](JsonValue element) {
    const std::optional<JsonValue> type = element.member("type");
    const std::optional<JsonValue> function = element.member("function");
    if ((type && type->string() != "function") || !function || !function->is_object()) {
      const std::string name = indexed(field, rewritten.size());
      throw InputError(name + R"( must be like {"type":"function","function":{...}})", name);
    }
    rewritten.push_back(rewrite(element, *function, rewritten.size()));
  });
  return arena.list(rewritten);
}

// The parser keeps a token twice, and the values of open containers in a growing vector.
std::size_t parsing_bytes(std::string_view json) {
  const auto values = std::ranges::count_if(json, [](char c) { return c == ',' || c == ':'; });
  return 2 * (json.size() + static_cast<std::size_t>(values) * sizeof(Value));
}

Value arguments_as_dict(Value arguments, chat::Arena& arena, const chat::MemoryGuard& guard) {
  if (arguments.is_string()) {
    guard(parsing_bytes(arguments.text()));
    arguments = chat::parse_json(arguments.text(), arena).value_or(Value::none());
  }
  return arguments.is_dict() ? arguments : Value::dict({});
}

}  // namespace

Value rewrite_tools(JsonValue tools, chat::Arena& arena) {
  std::vector<DictEntry> entries;
  const auto rewrite = [&](JsonValue tool, JsonValue function, std::size_t index) {
    if (const auto name = function.member("name"); !name || !name->string()) {
      const std::string field = indexed("tools", index) + ".function.name";
      throw InputError(field + " must be a string", field);
    }
    const auto add = [&](std::string_view key, std::optional<JsonValue> value) {
      entries.push_back({Value::string(key), value ? value->to_chat_value(arena) : Value::none()});
    };
    entries.clear();
    for (const std::string_view key : {"name", "description", "parameters"}) {
      add(key, function.member(key));
    }
    for (const std::string_view key : {"strict", "defer_loading"}) {
      if (const auto value = function.member(key)) add(key, value);
    }
    const Value rebuilt = arena.dict(entries);

    entries = {{Value::string("type"), Value::string("function")},
               {Value::string("function"), rebuilt}};
    if (const auto value = tool.member("defer_loading")) add("defer_loading", value);
    return arena.dict(entries);
  };
  return rewrite_functions(tools, "tools", arena, rewrite);
}

Value rewrite_tool_calls(JsonValue calls, const std::string& field, chat::Arena& arena,
                         const chat::MemoryGuard& guard) {
  const auto rewrite = [&](JsonValue given, JsonValue /*function*/, std::size_t /*index*/) {
    const Value call = given.to_chat_value(arena);
    const Value function = call.find("function");
    const Value arguments = arguments_as_dict(function.find("arguments"), arena, guard);
    return arena.with(call, "function", arena.with(function, "arguments", arguments));
  };
  return rewrite_functions(calls, field, arena, rewrite);
}

}  // namespace tokserve

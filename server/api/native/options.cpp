#include "server/api/native/options.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <variant>

#include "base/json_writer.hpp"
#include "core/option_table.hpp"

namespace tokserve {
namespace {

OptionValue to_option_value(JsonValue value) {
  if (const auto is_on = value.boolean()) return *is_on;
  if (const auto number = value.whole_number()) return std::size_t{*number};
  if (const auto text = value.string()) return std::string(*text);
  return OtherValue{value.description()};
}

void append_option_value(Output& out, const OptionValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return append_json_string(out, *text);
  if (const auto* number = std::get_if<std::size_t>(&value)) return append_number(out, *number);
  append(out, std::get<bool>(value) ? "true" : "false");
}

}  // namespace

void read_options(JsonValue object, std::span<const std::string_view> other_fields,
                  RequestOptions& options) {
  object.for_each_member([&](std::string_view name, JsonValue value) {
    if (value.is_null() || std::ranges::find(other_fields, name) != other_fields.end()) return;
    const Option& option = option_named(name, other_fields);
    option.set(options, to_option_value(value));
  });
}

void read_known_options(JsonValue object, RequestOptions& options) {
  object.for_each_member([&](std::string_view name, JsonValue value) {
    const Option* option = find_option(name);
    if (option != nullptr && !value.is_null()) option->set(options, to_option_value(value));
  });
}

void write_options(const RequestOptions& options, Output& out) {
  out.push_back('{');
  for (const Option& option : option_table()) {
    const std::optional<OptionValue> value = option.get(options);
    if (!value) continue;
    if (out.back() != '{') out.push_back(',');
    append_json_string(out, option.name);
    out.push_back(':');
    append_option_value(out, *value);
  }
  out.push_back('}');
}

}  // namespace tokserve

#include "server/api/native/options.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <variant>

#include "base/json_writer.hpp"
#include "core/option_table.hpp"

namespace tokserve::api {
namespace {

core::OptionValue to_option_value(core::JsonValue value) {
  if (const auto is_on = value.boolean()) return *is_on;
  if (const auto number = value.whole_number()) return std::size_t{*number};
  if (const auto text = value.string()) return std::string(*text);
  return core::OtherValue{value.description()};
}

void append_option_value(Output& out, const core::OptionValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return append_json_string(out, *text);
  if (const auto* number = std::get_if<std::size_t>(&value)) return append_number(out, *number);
  append(out, std::get<bool>(value) ? "true" : "false");
}

}  // namespace

void read_options(core::JsonValue object, std::span<const std::string_view> other_fields,
                  core::RequestOptions& options) {
  object.for_each_member([&](std::string_view name, core::JsonValue value) {
    if (value.is_null() || std::ranges::find(other_fields, name) != other_fields.end()) return;
    const core::Option& option = core::option_named(name, other_fields);
    option.set(options, to_option_value(value));
  });
}

void read_known_options(core::JsonValue object, core::RequestOptions& options) {
  object.for_each_member([&](std::string_view name, core::JsonValue value) {
    const core::Option* option = core::find_option(name);
    if (option != nullptr && !value.is_null()) option->set(options, to_option_value(value));
  });
}

void read_known_options(core::JsonValue object, core::ChunkOptions& options) {
  for (const auto& option : core::chunk_option_table()) {
    const std::optional<core::JsonValue> value = object.member(option.name);
    if (value) option.set(options, to_option_value(*value));
  }
}

void write_options(const core::RequestOptions& options, Output& out) {
  out.push_back('{');
  for (const core::Option& option : core::option_table()) {
    const std::optional<core::OptionValue> value = option.get(options);
    if (!value) continue;
    if (out.back() != '{') out.push_back(',');
    append_json_string(out, option.name);
    out.push_back(':');
    append_option_value(out, *value);
  }
  out.push_back('}');
}

}  // namespace tokserve::api

#include "core/json/fields.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "core/json/value_writer.hpp"

namespace tokserve::core {

void refuse_value(std::string_view field, std::string_view expected, JsonValue value) {
  const std::string name(field);
  throw InputError(name + " must be " + std::string(expected) + ", not " + value.description(),
                   name);
}

void refuse_value(std::string_view field, std::string_view expected, chat::Value value) {
  const std::string name(field);
  Output message;
  append(message, name + " must be " + std::string(expected) + ", not ");
  if (value.is_list() || value.is_dict()) {
    append(message, value.is_list() ? "a list" : "an object");
  } else if (value.is_string()) {
    append(message, "a string");
  } else {
    append_json_value(message, field, value);
  }
  throw InputError(std::string(view(message)), name);
}

void check_fields_are_known(JsonValue object, std::span<const std::string_view> known) {
  object.for_each_member([&](std::string_view name, JsonValue value) {
    const bool is_known = std::ranges::find(known, name) != known.end();
    if (!is_known && !value.is_null()) refuse_unknown_field(name, known);
  });
}

bool read_boolean(std::string_view field, JsonValue value) {
  if (const auto boolean = value.boolean()) return *boolean;
  refuse_value(field, "true or false", value);
}

std::size_t read_whole_number(std::string_view field, JsonValue value) {
  if (const auto number = value.whole_number()) return *number;
  refuse_value(field, "a whole number of 0 or more", value);
}

std::string_view read_string(std::string_view field, JsonValue value) {
  if (const auto string = value.string()) return *string;
  refuse_value(field, "a string", value);
}

bool is_switched_on(std::string_view field, JsonValue object) {
  const std::optional<JsonValue> value = object.member(field);
  return value && read_boolean(field, *value);
}

std::optional<std::string_view> read_optional_string(std::string_view field, JsonValue object) {
  const std::optional<JsonValue> value = object.member(field);
  return value ? std::optional(read_string(field, *value)) : std::nullopt;
}

std::optional<JsonValue> read_optional_object(std::string_view field, JsonValue object) {
  const std::optional<JsonValue> value = object.member(field);
  if (value && !value->is_object()) refuse_value(field, "an object", *value);
  return value;
}

std::string_view read_cache_salt(JsonValue body) {
  constexpr std::size_t kLongest = 1024;
  const std::string_view salt = read_optional_string("cache_salt", body).value_or("");
  if (salt.size() <= kLongest) return salt;
  throw InputError("cache_salt must have at most " + std::to_string(kLongest) + " bytes",
                   "cache_salt");
}

std::string indexed(std::string_view field, std::size_t index) {
  return std::string(field) + '[' + std::to_string(index) + ']';
}

std::size_t check_batch_size(std::string_view field, JsonValue list, std::size_t max_batch) {
  std::size_t rows = 0;
  list.for_each_element([&](JsonValue) { ++rows; });
  if (rows <= max_batch) return rows;
  const std::string name(field);
  throw InputError(ErrorCause::kOverLimit,
                   name + " has " + std::to_string(rows) + " rows, and --max-batch allows " +
                       std::to_string(max_batch),
                   name);
}

}  // namespace tokserve::core

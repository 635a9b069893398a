#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/errors.hpp"
#include "core/json/reader.hpp"

// Reads the fields of a request. Each function throws an InputError that names the field.
namespace tokserve::core {

// "FIELD must be EXPECTED, not ...".
[[noreturn]] void refuse_value(std::string_view field, std::string_view expected, JsonValue value);
[[noreturn]] void refuse_value(std::string_view field, std::string_view expected,
                               chat::Value value);
// A field that is null counts as absent.
void check_fields_are_known(JsonValue object, std::span<const std::string_view> known);

[[nodiscard]] bool read_boolean(std::string_view field, JsonValue value);
[[nodiscard]] std::size_t read_whole_number(std::string_view field, JsonValue value);
[[nodiscard]] std::string_view read_string(std::string_view field, JsonValue value);
[[nodiscard]] bool is_switched_on(std::string_view field, JsonValue object);  // Off if absent.
[[nodiscard]] std::optional<std::string_view> read_optional_string(std::string_view field,
                                                                   JsonValue object);
[[nodiscard]] std::optional<JsonValue> read_optional_object(std::string_view field,
                                                            JsonValue object);
// Its cache_salt, which is bounded since it is kept and repeated. Empty if absent.
[[nodiscard]] std::string_view read_cache_salt(JsonValue body);

// "FIELD[INDEX]".
[[nodiscard]] std::string indexed(std::string_view field, std::size_t index);

// The number of rows of a list that is a batch, which must be within the limit.
std::size_t check_batch_size(std::string_view field, JsonValue list, std::size_t max_batch);

}  // namespace tokserve::core

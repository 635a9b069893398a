#include "core/json/id_rows.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <string>

#include "base/errors.hpp"
#include "chat/values/value.hpp"
#include "core/json/fields.hpp"

namespace tokserve::core {
namespace {

std::optional<std::uint64_t> as_whole_number(JsonValue value) noexcept {
  return value.whole_number();
}
std::optional<std::uint64_t> as_whole_number(chat::Value value) noexcept {
  if (value.kind() != chat::Value::Kind::kInteger || value.as_integer() < 0) return std::nullopt;
  return value.as_integer();
}

void for_each_id(JsonValue row, const auto& visit) { row.for_each_element(visit); }
void for_each_id(chat::Value row, const auto& visit) { std::ranges::for_each(row.items(), visit); }

[[noreturn]] void refuse_id(std::string_view name, std::size_t index, auto value) {
  try {
    refuse_value(indexed(name, index), "an id of the model's vocabulary", value);
  } catch (const InputError& error) {
    throw InputError(error.what(), std::string(name));  // The parameter is the whole list.
  }
}

}  // namespace

void IdRows::read(JsonValue body, std::string_view field, const tokenizers::Tokenizer& tokenizer,
                  std::size_t max_batch, Unknown unknown) {
  const JsonValue ids = start(body, field, unknown);
  const std::optional<JsonValue> first = ids.element(0);
  is_batch_ = first && first->is_list();
  if (!is_batch_) return read_row(ids, field, tokenizer);
  check_batch_size(field, ids, max_batch);
  ids.for_each_element([&](JsonValue row) { read_row(row, indexed(field, size()), tokenizer); });
}

void IdRows::read(chat::Value ids, std::string_view field, const tokenizers::Tokenizer& tokenizer) {
  clear(Unknown::kRefused);
  is_batch_ = ids.is_list() && !ids.items().empty() && ids.items()[0].is_list();
  if (!is_batch_) return read_row(ids, field, tokenizer);
  for (const chat::Value& row : ids.items()) read_row(row, indexed(field, size()), tokenizer);
}

void IdRows::read_one_row(JsonValue body, std::string_view field,
                          const tokenizers::Tokenizer& tokenizer) {
  read_row(start(body, field, Unknown::kRefused), field, tokenizer);
}

JsonValue IdRows::start(JsonValue body, std::string_view field, Unknown unknown) {
  const std::optional<JsonValue> ids = body.member(field);
  if (!ids)
    throw InputError(ErrorCause::kMissingField, std::string(field) + " is required",
                     std::string(field));
  clear(unknown);
  return *ids;
}

void IdRows::clear(Unknown unknown) noexcept {
  unknown_ = unknown;
  is_batch_ = false;
  ids_.clear();
  row_ends_.clear();
  spelled_bytes_ = 0;
  most_decoding_bytes_ = 0;
}

template <typename Value>
void IdRows::read_row(Value row, std::string_view name, const tokenizers::Tokenizer& tokenizer) {
  if (!row.is_list()) refuse_value(name, "a list of ids", row);
  const std::size_t begin = ids_.size();
  std::size_t bytes = 0;
  std::size_t index = 0;
  for_each_id(row, [&](Value value) {
    const auto number = as_whole_number(value);
    const bool is_id = number && *number <= std::numeric_limits<tokenizers::TokenId>::max();
    const auto id = static_cast<tokenizers::TokenId>(number.value_or(0));
    const auto token = is_id ? tokenizer.id_to_token(id) : std::nullopt;
    if (token || (is_id && tokenizer.can_decode(id))) {
      ids_.push_back(id);
      bytes += token ? token->size() : 1;  // Even one without a token takes time.
    } else if (!is_id || unknown_ == Unknown::kRefused) {
      refuse_id(name, index, value);
    }
    ++index;
  });
  row_ends_.push_back(ids_.size());
  spelled_bytes_ += bytes;
  most_decoding_bytes_ = std::max(most_decoding_bytes_, decoding_bytes(ids_.size() - begin, bytes));
}

}  // namespace tokserve::core

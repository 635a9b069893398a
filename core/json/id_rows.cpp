#include "core/json/id_rows.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <string>

#include "base/errors.hpp"
#include "core/json/fields.hpp"

namespace tokserve::core {

void IdRows::read(JsonValue body, std::string_view field, const tokenizers::Tokenizer& tokenizer,
                  std::size_t max_batch, Unknown unknown) {
  const JsonValue ids = start(body, field, unknown);
  const std::optional<JsonValue> first = ids.element(0);
  is_batch_ = first && first->is_list();
  if (!is_batch_) return read_row(ids, field, tokenizer);
  check_batch_size(field, ids, max_batch);
  ids.for_each_element([&](JsonValue row) { read_row(row, indexed(field, size()), tokenizer); });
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
  unknown_ = unknown;
  is_batch_ = false;
  ids_.clear();
  row_ends_.clear();
  spelled_bytes_ = 0;
  most_decoding_bytes_ = 0;
  return *ids;
}

void IdRows::read_row(JsonValue row, std::string_view name,
                      const tokenizers::Tokenizer& tokenizer) {
  if (!row.is_list()) refuse_value(name, "a list of ids", row);
  const std::size_t begin = ids_.size();
  std::size_t bytes = 0;
  std::size_t index = 0;
  row.for_each_element([&](JsonValue value) {
    const auto number = value.whole_number();
    const bool is_id = number && *number <= std::numeric_limits<tokenizers::TokenId>::max();
    const auto id = static_cast<tokenizers::TokenId>(number.value_or(0));
    const auto token = is_id ? tokenizer.id_to_token(id) : std::nullopt;
    if (token || (is_id && tokenizer.can_decode(id))) {
      ids_.push_back(id);
      bytes += token ? token->size() : 1;  // Even one without a token takes time.
    } else if (!is_id || unknown_ == Unknown::kRefused) {
      throw InputError(indexed(name, index) + " must be an id of the model's vocabulary, not " +
                           value.description(),
                       std::string(name));
    }
    ++index;
  });
  row_ends_.push_back(ids_.size());
  spelled_bytes_ += bytes;
  most_decoding_bytes_ = std::max(most_decoding_bytes_, decoding_bytes(ids_.size() - begin, bytes));
}

}  // namespace tokserve::core

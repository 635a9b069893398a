#include "server/routes/id_rows.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <string>

#include "server/json/fields.hpp"
#include "tokenizers/errors.hpp"

namespace tokserve {

void IdRows::read(JsonValue body, std::string_view field, const Tokenizer& tokenizer,
                  std::size_t max_batch) {
  const std::optional<JsonValue> ids = body.member(field);
  if (!ids) throw InputError(std::string(field) + " is required", std::string(field));
  ids_.clear();
  row_ends_.clear();
  spelled_bytes_ = 0;
  most_decoding_bytes_ = 0;
  const std::optional<JsonValue> first = ids->element(0);
  is_batch_ = first && first->is_list();
  if (!is_batch_) return read_row(*ids, field, tokenizer);
  check_batch_size(field, *ids, max_batch);
  ids->for_each_element([&](JsonValue row) { read_row(row, indexed(field, size()), tokenizer); });
}

void IdRows::read_row(JsonValue row, std::string_view name, const Tokenizer& tokenizer) {
  if (!row.is_list()) refuse_value(name, "a list of ids", row);
  const std::size_t begin = ids_.size();
  std::size_t bytes = 0;
  row.for_each_element([&](JsonValue value) {
    const auto number = value.whole_number();
    const auto token = number && *number <= std::numeric_limits<TokenId>::max()
                           ? tokenizer.id_to_token(static_cast<TokenId>(*number))
                           : std::nullopt;
    if (!number || !token) {
      throw InputError(indexed(name, ids_.size() - begin) +
                           " must be an id of the model's vocabulary, not " + value.description(),
                       std::string(name));
    }
    ids_.push_back(static_cast<TokenId>(*number));
    bytes += token->size();
  });
  row_ends_.push_back(ids_.size());
  spelled_bytes_ += bytes;
  // A decoder holds a string for each token, and its input and output at once.
  const std::size_t decoding_bytes = (ids_.size() - begin) * sizeof(std::string) + 3 * bytes;
  most_decoding_bytes_ = std::max(most_decoding_bytes_, decoding_bytes);
}

}  // namespace tokserve

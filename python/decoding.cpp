#include "python/decoding.hpp"

#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/string_list.hpp"
#include "python/arguments.hpp"
#include "python/strings.hpp"
#include "python/unlocked.hpp"

namespace tokserve::python {
namespace {

std::optional<tokenizers::TokenId> as_id(nb::handle value, const tokenizers::Tokenizer& tokenizer) {
  const std::optional<std::size_t> number = as_whole_number(value);
  if (!number || *number > std::numeric_limits<tokenizers::TokenId>::max()) return std::nullopt;
  const auto id = static_cast<tokenizers::TokenId>(*number);
  return tokenizer.can_decode(id) ? std::optional(id) : std::nullopt;
}

constexpr std::string_view kAnId = "an id of the model's vocabulary";

// One row of ids or several, from lists, arrays or tensors.
class IdRows {
 public:
  IdRows(nb::handle given, const tokenizers::Tokenizer& tokenizer) : tokenizer_(tokenizer) {
    const nb::object outer = tuple_of_row(given, "input_ids");
    const std::span<PyObject* const> items = items_of(outer);
    is_batch_ = !items.empty() && is_list_or_tuple(without_arrays(items[0]));
    if (!is_batch_) {
      read_row(outer, "input_ids");
      return;
    }
    for (PyObject* row : items) read_row(row, indexed("input_ids", size()));
  }

  [[nodiscard]] bool is_batch() const noexcept { return is_batch_; }
  [[nodiscard]] std::size_t size() const noexcept { return ends_.size(); }
  [[nodiscard]] std::size_t all_ids() const noexcept { return ids_.size(); }
  [[nodiscard]] std::span<const tokenizers::TokenId> operator[](std::size_t row) const noexcept {
    return std::span(ids_).first(ends_[row]).subspan(row == 0 ? 0 : ends_[row - 1]);
  }
  [[nodiscard]] std::span<const tokenizers::TokenId> only_row() const {
    if (is_batch_)
      throw InputError("a stream takes the ids of one sequence, not a batch", "input_ids");
    return ids_;
  }

 private:
  static nb::object tuple_of_row(nb::handle given, const std::string& name) {
    const nb::object row = without_arrays(given);
    const bool is_range = PyRange_Check(row.ptr());
    if (!is_list_or_tuple(row) && !is_range) refuse_value(name, "a list of ids", row);
    return as_tuple(row);
  }

  void read_row(nb::handle given, const std::string& name) {
    const nb::object row = tuple_of_row(given, name);
    const std::size_t begin = ids_.size();
    for (PyObject* item : items_of(row)) {
      const std::optional<tokenizers::TokenId> id = as_id(item, tokenizer_);
      if (!id) refuse_value(indexed(name, ids_.size() - begin), kAnId, without_arrays(item));
      ids_.push_back(*id);
      checks_.after(1);
    }
    ends_.push_back(ids_.size());
  }

  const tokenizers::Tokenizer& tokenizer_;
  bool is_batch_ = false;
  std::vector<tokenizers::TokenId> ids_;
  std::vector<std::size_t> ends_;
  SignalChecks checks_;
};

}  // namespace

nb::object decode(const Engine& engine, nb::handle ids, nb::handle skip_special_tokens) {
  constexpr std::size_t kLikelyBytesPerId = 4;
  const bool skips = read_boolean(skip_special_tokens, "skip_special_tokens");
  const IdRows rows(ids, engine.tokenizer());
  std::vector<std::string> texts(rows.size());
  {
    Unlocked unlocked(kLikelyBytesPerId * rows.all_ids());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (row > 0) unlocked.checkpoint();
      texts[row] = engine.tokenizer().decode(rows[row], skips);
    }
  }
  if (!rows.is_batch()) return make_string(texts[0]);
  nb::list list;
  for (const std::string& text : texts) list.append(make_string(text));
  return list;
}

nb::object decode_tokens(const Engine& engine, nb::handle tokens) {
  const nb::object given = as_tuple(tokens);
  StringList strings;
  for (PyObject* token : items_of(given)) {
    strings.push_back(read_string(token, indexed("tokens", strings.size())));
  }
  return make_string(engine.tokenizer().decode_tokens(std::move(strings)));
}

nb::object ids_to_tokens(const Engine& engine, nb::handle ids) {
  const IdRows rows(ids, engine.tokenizer());
  nb::list batch;
  SignalChecks checks;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    nb::list tokens;
    for (const tokenizers::TokenId id : rows[row]) {
      const auto token = engine.tokenizer().id_to_token(id);
      tokens.append(token ? make_string(*token) : nb::object(nb::none()));
      checks.after(1);
    }
    if (!rows.is_batch()) return tokens;
    batch.append(tokens);
  }
  return batch;
}

DecodeStream::DecodeStream(Engine engine, nb::handle skip_special_tokens, nb::handle prompt_ids)
    : engine_(std::move(engine)),
      stream_(engine_.tokenizer(), read_boolean(skip_special_tokens, "skip_special_tokens")) {
  stream_.pass_over(IdRows(prompt_ids, engine_.tokenizer()).only_row());
}

nb::object DecodeStream::step(nb::handle ids) {
  const nb::object given = without_arrays(ids);
  if (PyLong_Check(given.ptr()) == 0) {
    return make_string(stream_.step(IdRows(given, engine_.tokenizer()).only_row()));
  }
  const std::optional<tokenizers::TokenId> id = as_id(given, engine_.tokenizer());
  if (!id) refuse_value("input_ids[0]", kAnId, given);
  return make_string(stream_.step({&*id, 1}));
}

nb::object DecodeStream::flush() { return make_string(stream_.flush()); }

}  // namespace tokserve::python

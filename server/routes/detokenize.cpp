#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "server/call.hpp"
#include "server/json/fields.hpp"
#include "server/json/writer.hpp"
#include "server/routes/handlers.hpp"
#include "tokenizers/errors.hpp"
#include "tokenizers/support/buffer.hpp"

namespace tokserve {
namespace {

constexpr auto kFields =
    std::to_array<std::string_view>({"model", "input_ids", "skip_special_tokens"});
constexpr std::size_t kStepBytes = 64 * kKiB;

// Decoding needs none of an instance's state, so it takes no lease.
class DetokenizeHandler final : public Handler {
 public:
  void start(Call& call) override {
    const JsonValue body = call.parse_body();
    body.for_each_member([](std::string_view name, JsonValue value) {
      const bool is_known = std::ranges::find(kFields, name) != kFields.end();
      if (!is_known && !value.is_null()) refuse_unknown_field(name, kFields);
    });
    tokenizer_ = &call.models().find(read_optional_string("model", body)).tokenizer();
    const std::optional<JsonValue> skip = body.member("skip_special_tokens");
    skips_special_tokens_ = skip && read_boolean("skip_special_tokens", *skip);

    const std::optional<JsonValue> ids = body.member("input_ids");
    if (!ids) throw InputError("input_ids is required", "input_ids");
    read_rows(*ids, call.service().settings.limits.max_batch);

    call.reserve(most_decoding_bytes_);
    next_row_ = 0;
    text_ = {};
    unwritten_ = {};
    append(call.response().body, is_batch_ ? R"({"text":[")" : R"({"text":")");
  }

  bool advance(Call& call, Slice& slice) override {
    if (call.needs_worker_for(spelled_bytes_)) return false;
    Output& out = call.response().body;
    while (!unwritten_.empty() || next_row_ < row_ends_.size()) {
      if (unwritten_.empty()) {
        if (next_row_ > 0) append(out, R"(",")");
        text_ = decode_row(next_row_++);
        unwritten_ = text_;
      }
      const std::string_view step = unwritten_.substr(0, kStepBytes);
      append_json_escaped(out, step);
      unwritten_.remove_prefix(step.size());
      if (call.should_pause(slice)) return false;
    }
    append(out, is_batch_ ? R"("]})" : R"("})");
    return true;
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept override {
    return ids_.allocated_bytes() + row_ends_.allocated_bytes() + text_.capacity();
  }

 private:
  void read_rows(JsonValue ids, std::size_t max_batch) {
    ids_.clear();
    row_ends_.clear();
    spelled_bytes_ = 0;
    most_decoding_bytes_ = 0;
    const std::optional<JsonValue> first = ids.element(0);
    is_batch_ = first && first->is_list();
    if (!is_batch_) return read_row(ids, "input_ids");
    check_batch_size("input_ids", ids, max_batch);
    ids.for_each_element(
        [&](JsonValue row) { read_row(row, indexed("input_ids", row_ends_.size())); });
  }

  // Every id is checked here, since an error cannot follow the first part of an answer.
  void read_row(JsonValue row, const std::string& name) {
    if (!row.is_list()) refuse_value(name, "a list of ids", row);
    const std::size_t begin = ids_.size();
    std::size_t bytes = 0;
    row.for_each_element([&](JsonValue value) {
      const auto number = value.whole_number();
      const auto token = number && *number <= std::numeric_limits<TokenId>::max()
                             ? tokenizer_->id_to_token(static_cast<TokenId>(*number))
                             : std::nullopt;
      if (!number || !token) {
        throw InputError(indexed(name, ids_.size() - begin) +
                             " must be an id of the model's vocabulary, not " + value.description(),
                         name);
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

  [[nodiscard]] std::string decode_row(std::size_t row) const {
    const std::size_t begin = row == 0 ? 0 : row_ends_[row - 1];
    return tokenizer_->decode({ids_.data() + begin, row_ends_[row] - begin}, skips_special_tokens_);
  }

  const Tokenizer* tokenizer_ = nullptr;
  bool skips_special_tokens_ = false;
  bool is_batch_ = false;
  Buffer<TokenId> ids_;
  Buffer<std::size_t> row_ends_;
  std::size_t spelled_bytes_ = 0;        // Of all tokens, as the vocabulary spells them.
  std::size_t most_decoding_bytes_ = 0;  // That any one row takes.

  std::size_t next_row_ = 0;
  std::string text_;  // Of the row before it.
  std::string_view unwritten_;
};

}  // namespace

std::unique_ptr<Handler> make_detokenize_handler() { return std::make_unique<DetokenizeHandler>(); }

}  // namespace tokserve

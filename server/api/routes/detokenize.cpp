#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/json_writer.hpp"
#include "core/json/fields.hpp"
#include "core/json/id_rows.hpp"
#include "server/api/call.hpp"
#include "server/api/dialects/decode_adapter.hpp"
#include "server/api/routes/native_routes.hpp"

namespace tokserve::api {
namespace {

constexpr auto kDetokenizeFields =
    std::to_array<std::string_view>({"model", "input_ids", "skip_special_tokens", "return_tokens"});
constexpr std::size_t kStepBytes = 64 * kKiB;
constexpr std::size_t kStepTokens = 256;

bool is_switched_on(core::JsonValue body, std::string_view field) {
  const std::optional<core::JsonValue> value = body.member(field);
  return value && core::read_boolean(field, *value);
}

// Decoding needs none of an instance's state, so it takes no lease.
class DetokenizeHandler final : public Handler {
 public:
  void start(Call& call) override {
    const core::JsonValue body = call.parse_body();
    is_foreign_ = !body.member("input_ids") && body.member("tokens");
    if (is_foreign_) {
      if (!foreign_) foreign_ = make_foreign_detokenize();
      return foreign_->start_with(call, body);
    }

    core::check_fields_are_known(body, kDetokenizeFields);
    const core::Model& model = call.models().find(core::read_optional_string("model", body));
    call.response().model_hash = model.hash();
    tokenizer_ = &model.tokenizer();
    skips_special_tokens_ = is_switched_on(body, "skip_special_tokens");
    has_tokens_to_write_ = is_switched_on(body, "return_tokens");

    rows_.read(body, "input_ids", *tokenizer_, call.settings().limits.max_batch);

    call.reserve(rows_.most_decoding_bytes());
    next_row_ = 0;
    next_token_ = 0;
    text_ = {};
    unwritten_ = {};
    Output& out = call.response().body;
    out.push_back('{');
    if (!has_tokens_to_write_) return start_texts(out);
    append(out, rows_.is_batch() ? R"("tokens":[[)" : R"("tokens":[)");
  }

  bool advance(Call& call, core::Slice& slice) override {
    if (is_foreign_) return foreign_->advance(call, slice);
    if (call.needs_worker_for(rows_.spelled_bytes())) return false;
    if (has_tokens_to_write_ && !write_tokens(call, slice)) return false;
    return write_texts(call, slice);
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept override {
    return rows_.allocated_bytes() + text_.capacity() +
           (foreign_ ? foreign_->allocated_bytes() : 0);
  }

 private:
  // Like write_texts(), it returns false if it has paused.
  bool write_tokens(Call& call, core::Slice& slice) {
    Output& out = call.response().body;
    for (std::size_t steps = 1; next_row_ < rows_.size(); ++steps) {
      if (const std::span<const tokenizers::TokenId> ids = rows_[next_row_]; next_token_ < ids.size()) {
        if (next_token_ > 0) out.push_back(',');
        const std::optional<std::string_view> token = tokenizer_->id_to_token(ids[next_token_++]);
        token ? append_json_string(out, *token) : append(out, "null");
      } else {
        next_token_ = 0;
        if (++next_row_ < rows_.size()) append(out, "],[");
      }
      if (steps % kStepTokens == 0 && call.should_pause(slice)) return false;
    }
    append(out, rows_.is_batch() ? "]]," : "],");
    has_tokens_to_write_ = false;
    next_row_ = 0;
    start_texts(out);
    return true;
  }

  void start_texts(Output& out) const {
    append(out, rows_.is_batch() ? R"("text":[")" : R"("text":")");
  }

  bool write_texts(Call& call, core::Slice& slice) {
    Output& out = call.response().body;
    while (!unwritten_.empty() || next_row_ < rows_.size()) {
      if (unwritten_.empty()) {
        if (next_row_ > 0) append(out, R"(",")");
        text_ = tokenizer_->decode(rows_[next_row_++], skips_special_tokens_);
        unwritten_ = text_;
      }
      const std::string_view step = unwritten_.substr(0, kStepBytes);
      append_json_escaped(out, step);
      unwritten_.remove_prefix(step.size());
      if (call.should_pause(slice)) return false;
    }
    append(out, rows_.is_batch() ? R"("]})" : R"("})");
    return true;
  }

  std::unique_ptr<DecodeAdapter> foreign_;
  bool is_foreign_ = false;

  const tokenizers::Tokenizer* tokenizer_ = nullptr;
  bool skips_special_tokens_ = false;
  core::IdRows rows_;

  bool has_tokens_to_write_ = false;
  std::size_t next_row_ = 0;
  std::size_t next_token_ = 0;  // Within that row.
  std::string text_;            // Of the row before it.
  std::string_view unwritten_;
};

}  // namespace

std::unique_ptr<Handler> make_detokenize_handler() { return std::make_unique<DetokenizeHandler>(); }

}  // namespace tokserve::api

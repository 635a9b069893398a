#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "server/call.hpp"
#include "server/dialects/decoding.hpp"
#include "server/json/fields.hpp"
#include "server/json/writer.hpp"
#include "server/routes/handlers.hpp"
#include "server/routes/id_rows.hpp"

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
    is_foreign_ = !body.member("input_ids") && body.member("tokens");
    if (is_foreign_) {
      if (!foreign_) foreign_ = make_foreign_detokenize();
      return foreign_->start_with(call, body);
    }

    check_fields_are_known(body, kFields);
    tokenizer_ = &call.models().find(read_optional_string("model", body)).tokenizer();
    const std::optional<JsonValue> skip = body.member("skip_special_tokens");
    skips_special_tokens_ = skip && read_boolean("skip_special_tokens", *skip);

    rows_.read(body, "input_ids", *tokenizer_, call.service().settings.limits.max_batch);

    call.reserve(rows_.most_decoding_bytes());
    next_row_ = 0;
    text_ = {};
    unwritten_ = {};
    append(call.response().body, rows_.is_batch() ? R"({"text":[")" : R"({"text":")");
  }

  bool advance(Call& call, Slice& slice) override {
    if (is_foreign_) return foreign_->advance(call, slice);
    if (call.needs_worker_for(rows_.spelled_bytes())) return false;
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

  [[nodiscard]] std::size_t allocated_bytes() const noexcept override {
    return rows_.allocated_bytes() + text_.capacity() +
           (foreign_ ? foreign_->allocated_bytes() : 0);
  }

 private:
  std::unique_ptr<Decoding> foreign_;
  bool is_foreign_ = false;

  const Tokenizer* tokenizer_ = nullptr;
  bool skips_special_tokens_ = false;
  IdRows rows_;

  std::size_t next_row_ = 0;
  std::string text_;  // Of the row before it.
  std::string_view unwritten_;
};

}  // namespace

std::unique_ptr<Handler> make_detokenize_handler() { return std::make_unique<DetokenizeHandler>(); }

}  // namespace tokserve

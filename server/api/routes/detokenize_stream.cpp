#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/json/fields.hpp"
#include "core/json/id_rows.hpp"
#include "server/api/answer_stream.hpp"
#include "server/api/call.hpp"
#include "server/api/routes/native_routes.hpp"
#include "tokenizers/decode_stream.hpp"

namespace tokserve::api {
namespace {

constexpr auto kStreamFields = std::to_array<std::string_view>(
    {"model", "input_ids", "skip_special_tokens", "state", "prompt_ids", "flush"});
constexpr auto kStreamStateFields = std::to_array<std::string_view>({"ids", "given_bytes"});

// One step of a DecodeStream. The client keeps the state, so any replica can take the next.
class DetokenizeStreamHandler final : public Handler {
  using Ids = std::span<const tokenizers::TokenId>;

  void answer(Call& call) override {
    const core::JsonValue body = call.parse_body();
    core::check_fields_are_known(body, kStreamFields);
    const core::Model& model = call.models().find(core::read_optional_string("model", body));
    call.answer_for(model);
    const tokenizers::Tokenizer& tokenizer = model.tokenizer();
    const bool skips_special_tokens = core::is_switched_on("skip_special_tokens", body);
    const bool flushes = core::is_switched_on("flush", body);

    spelled_bytes_ = decoding_bytes_ = 0;
    const Ids ids = read_ids(body, "input_ids", tokenizer, new_ids_);
    const bool has_prompt = body.member("prompt_ids").has_value();
    const Ids prompt = has_prompt ? read_ids(body, "prompt_ids", tokenizer, prompt_ids_) : Ids();
    const tokenizers::DecodeStream::State state = read_state(body, tokenizer);
    call.reserve(2 * decoding_bytes_);  // A step holds the text of all the ids, and of the last.
    call.move_to_worker_for(spelled_bytes_);

    tokenizers::DecodeStream stream(tokenizer, skips_special_tokens, state);
    if (!prompt.empty()) stream.pass_over(prompt);
    std::string text = stream.step(ids);
    if (flushes) text += stream.flush();

    AnswerStream out(call);
    out.text(R"({"text":)");
    out.string(text);
    out.text(R"(,"state":{"ids":)");
    out.id_list(stream.state().ids);
    out.text(R"(,"given_bytes":)");
    out.number(stream.state().given_bytes);
    out.text("}}");
  }

  tokenizers::DecodeStream::State read_state(core::JsonValue body,
                                             const tokenizers::Tokenizer& tokenizer) {
    const std::optional<core::JsonValue> state = core::read_optional_object("state", body);
    if (!state) return {};
    core::check_fields_are_known(*state, kStreamStateFields);
    const Ids ids = read_ids(*state, "ids", tokenizer, old_ids_);
    const std::optional<core::JsonValue> given = state->member("given_bytes");
    return {{ids.begin(), ids.end()}, given ? core::read_whole_number("given_bytes", *given) : 0};
  }

  Ids read_ids(core::JsonValue object, std::string_view field,
               const tokenizers::Tokenizer& tokenizer, core::IdRows& rows) {
    rows.read_one_row(object, field, tokenizer);
    spelled_bytes_ += rows.spelled_bytes();
    decoding_bytes_ += rows.most_decoding_bytes();
    return rows[0];
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept override {
    return old_ids_.allocated_bytes() + prompt_ids_.allocated_bytes() + new_ids_.allocated_bytes();
  }

  core::IdRows old_ids_;
  core::IdRows prompt_ids_;
  core::IdRows new_ids_;
  std::size_t spelled_bytes_ = 0;  // Of all three, as is the next.
  std::size_t decoding_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Handler> make_detokenize_stream_handler() {
  return std::make_unique<DetokenizeStreamHandler>();
}

}  // namespace tokserve::api

// Anthropic's POST /v1/messages/count_tokens, and OpenAI's POST /v1/responses/input_tokens.
#include <algorithm>
#include <cstddef>
#include <memory>
#include <string_view>

#include "base/json_writer.hpp"
#include "core/encode_task.hpp"
#include "server/api/dialects/anthropic_messages.hpp"
#include "server/api/dialects/dialect_routes.hpp"
#include "server/api/dialects/render_fields.hpp"
#include "server/api/dialects/responses_input.hpp"

namespace tokserve::api {
namespace {

class InputTokens : public Handler {
 public:
  [[nodiscard]] std::size_t allocated_bytes() const noexcept final {
    return task_.allocated_bytes() + request_.arena.allocated_bytes();
  }

 protected:
  [[nodiscard]] core::EncodeRequest& request() noexcept { return request_; }

  // `start` is the answer up to the count.
  void answer_with_count(Call& call, std::string_view start, PromptCut cut = {}) {
    const std::size_t length = task_.count(request_, call);
    Output& out = call.response().body;
    append(out, start);
    append_number(out, std::min(length, cut.most_tokens));
    out.push_back('}');
  }

 private:
  core::EncodeRequest request_;
  core::EncodeTask task_;
};

class MessagesCount final : public InputTokens {
  void answer(Call& call) override {
    read_anthropic_messages(call, call.parse_body(), request());
    answer_with_count(call, R"({"input_tokens":)");
  }
};

class ResponsesCount final : public InputTokens {
  void answer(Call& call) override {
    const core::JsonValue body = call.parse_body();
    read_responses_input(call, body, request());
    answer_with_count(call, R"({"object":"response.input_tokens","input_tokens":)",
                      read_responses_cut(body, *request().model));
  }
};

}  // namespace

std::unique_ptr<Handler> make_messages_count_handler() { return std::make_unique<MessagesCount>(); }

std::unique_ptr<Handler> make_responses_count_handler() {
  return std::make_unique<ResponsesCount>();
}

}  // namespace tokserve::api

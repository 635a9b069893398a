// llama.cpp's POST /apply-template.
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "core/json/fields.hpp"
#include "server/api/answer_stream.hpp"
#include "server/api/dialects/dialect_routes.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "server/api/dialects/openai_chat.hpp"
#include "server/api/dialects/openai_messages.hpp"
#include "server/api/dialects/prompt_fields.hpp"
#include "tokenizers/encoding/pipeline.hpp"

namespace tokserve::api {
namespace {

// Takes a final message of the assistant out of the conversation, and returns its text. `given` are
// the messages that the conversation was read from.
std::string_view take_prefill(core::JsonValue given, chat::Conversation& conversation,
                              chat::Arena& arena) {
  const std::size_t count = given.size().value_or(0);
  const auto is_assistants = [&](std::size_t from_end) {
    return count >= from_end &&
           given.element(count - from_end)->member("role")->string() == "assistant";
  };
  if (!is_assistants(1)) return {};
  if (is_assistants(2)) {
    throw InputError("messages cannot end with two messages of the assistant", "messages");
  }
  const std::span<const chat::Value> messages = conversation.messages.items();
  if (messages.size() == 1) {
    throw InputError("a final message of the assistant is a prefill, and needs a message before it",
                     "messages");
  }
  const core::JsonValue prefill = *given.element(count - 1);
  for (const std::string_view key :
       {"tool_calls", "function_call", "reasoning", "reasoning_content", "refusal"}) {
    if (const auto value = prefill.member(key); !value || holds_nothing(*value)) continue;
    const std::string field = core::indexed("messages", count - 1).append(".").append(key);
    throw InputError(field + " cannot be in a final message of the assistant, which is a prefill",
                     field);
  }
  conversation.continue_final_message = false;
  conversation.messages = chat::Value::list(messages.first(messages.size() - 1));
  conversation.add_generation_prompt = true;
  return text_of_message(prefill, "\n\n", arena);
}

// Clients tokenize the prompt with add_special, which would otherwise double these.
std::string_view without_added_ends(std::string_view prompt,
                                    const tokenizers::Tokenizer& tokenizer) {
  const std::vector<tokenizers::Layout::Item>& items =
      tokenizer.pipeline().post_processor.layout(false, true).items;
  if (items.empty()) return prompt;
  if (prompt.starts_with(items.front().token)) prompt.remove_prefix(items.front().token.size());
  if (prompt.ends_with(items.back().token)) prompt.remove_suffix(items.back().token.size());
  return prompt;
}

// Rendering needs none of an instance's state, so it takes no lease.
class ApplyTemplateHandler final : public Handler {
  void answer(Call& call) override {
    const core::JsonValue body = call.parse_body();
    read_openai_chat(call, body, request_, ChatRules::kLlamaCpp);
    chat::Conversation& conversation = *request_.conversation;
    const std::string_view prefill =
        take_prefill(read_required(body, "messages"), conversation, request_.arena);
    // llama.cpp has a model think unless it is told not to. A prefill is an answer, not a thought.
    if (prefill.empty() && conversation.variables.find("enable_thinking").is_undefined()) {
      conversation.variables = request_.arena.with(conversation.variables, "enable_thinking",
                                                   chat::Value::boolean(true));
    }
    const std::string_view prompt = task_.render(request_, call);
    call.reserve(0);  // This is the last chance to refuse.

    AnswerStream out(call);
    out.text(R"({"prompt":")");
    out.escaped(without_added_ends(prompt, request_.model->tokenizer()));
    out.escaped(prefill);
    out.text(R"("})");
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept override {
    return request_.arena.allocated_bytes() + task_.allocated_bytes();
  }

  core::EncodeRequest request_;
  core::EncodeTask task_;
};

}  // namespace

std::unique_ptr<Handler> make_apply_template_handler() {
  return std::make_unique<ApplyTemplateHandler>();
}

}  // namespace tokserve::api

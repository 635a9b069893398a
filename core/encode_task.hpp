#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "chat/prompt_renderer.hpp"
#include "core/encode_plan.hpp"
#include "core/model.hpp"
#include "core/request_options.hpp"
#include "core/runtime/history_cache.hpp"
#include "core/task_context.hpp"
#include "tokenizers/batch/batch_encoder.hpp"

namespace tokserve::chat {
class Labeller;
}  // namespace tokserve::chat

namespace tokserve::core {

class SpreadEncoding;

// What every dialect turns its body into.
struct EncodeRequest {
  Model* model = nullptr;
  RequestOptions options;  // It starts as a copy of model->defaults().
  tokenizers::BatchInput input;
  bool is_batch = false;  // The texts came as a list, so the answer has one for each.

  // If it is set, its prompt is the one text, and `input` is not read.
  std::optional<chat::Conversation> conversation = {};
  chat::Arena arena = {};    // For the conversation's values. Whoever fills it resets it first.
  bool return_text = false;  // The answer holds the prompt.
  // If it is set, the texts of `input` are prompts that were rendered before, and parts of it.
  std::optional<chat::Prompt> rendered = {};
};

// The one way from an EncodeRequest to its result. It runs many requests in turn, and keeps its
// memory between them.
class EncodeTask {
 public:
  EncodeTask();
  ~EncodeTask();

  // Renders the request's conversation, if it has one, and encodes. The request and its texts must
  // outlive the result. Throws InputError, or what the context throws.
  const tokenizers::EncodedBatch& run(const EncodeRequest& request, const EncodePlan& plan,
                                      TaskContext& context);
  // The tokens of all its whole texts, as plan_counting() has them. A conversation may be counted
  // by the model's rule, and only without one does result() have a row for each text.
  std::size_t count(const EncodeRequest& request, TaskContext& context);
  // Only renders, and returns the prompt. With `labels`, rendered() says what is labelled in it.
  std::string_view render(const EncodeRequest& request, TaskContext& context, bool labels = false);

  // These last until the next request. The prompt is empty if there was no conversation.
  [[nodiscard]] const tokenizers::EncodedBatch& result() const noexcept {
    return encoder_.result();
  }
  [[nodiscard]] std::string_view prompt() const noexcept { return prompt_.text; }
  [[nodiscard]] const chat::Prompt& rendered() const noexcept { return prompt_; }
  // The request's arena is not counted.
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  void protect(const EncodeRequest& request, const chat::Prompt& prompts) noexcept;
  void use_history(const EncodeRequest& request, HistoryCache* cache);
  std::size_t count_by_rule(const chat::MessageRule& rule, const EncodeRequest& request,
                            TaskContext& context);
  // `more_tokens` count as used beside those of the input.
  const tokenizers::EncodedBatch& encode(Model& model, const tokenizers::BatchInput& input,
                                         TaskContext& context, std::size_t more_tokens = 0);

  EncodePlan plan_;
  chat::PromptRenderer renderer_;
  std::unique_ptr<chat::Labeller> labeller_;  // Made on first use.
  chat::Prompt prompt_;
  std::span<const std::size_t> seams_;  // Of the prompt.
  tokenizers::BatchInput prompt_input_;
  std::optional<HistoryCache::View> history_;
  tokenizers::BatchEncoder encoder_;
  std::unique_ptr<SpreadEncoding> spread_;
};

}  // namespace tokserve::core

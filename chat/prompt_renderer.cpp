#include "chat/prompt_renderer.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/errors.hpp"
#include "chat/chat_templates.hpp"
#include "chat/continuation.hpp"
#include "chat/values/runtime.hpp"

namespace tokserve::chat {
namespace {

constexpr std::size_t kStepsOfATurn = 30'000;

void check_dicts(Value list, const std::string& param) {
  if (list.is_none() || (list.is_list() && std::ranges::all_of(list.items(), &Value::is_dict))) {
    return;
  }
  throw InputError(param + " must be a list of objects", param);
}

// Of two with one name, the first counts.
Value variables_of(const ChatTemplates& templates, const Conversation& conversation, Value messages,
                   Runtime& runtime) {
  const auto named = std::to_array<DictEntry>({
      {Value::string("messages"), messages},
      {Value::string("tools"), conversation.tools},
      {Value::string("documents"), conversation.documents},
      {Value::string("add_generation_prompt"), Value::boolean(conversation.add_generation_prompt)},
  });
  const std::span<const DictEntry> further = conversation.variables.entries();
  const std::span<DictEntry> all = runtime.arena().allocate<DictEntry>(
      named.size() + further.size() + templates.tokens().size());
  auto out = std::ranges::copy(further, std::ranges::copy(named, all.begin()).out).out;
  for (const auto& [role, content] : templates.tokens()) {
    runtime.authorship().add(content, tokenizers::Author::kTemplate);
    *out++ = {Value::string(role), Value::string(content)};
  }
  return Value::dict(all);
}

}  // namespace

void check_conversation(const Conversation& conversation) {
  if (conversation.messages.items().empty()) {
    const std::string param(conversation.param);
    throw InputError(param + " must hold at least one message", param);
  }
  check_dicts(conversation.tools, "tools");
  check_dicts(conversation.documents, "documents");
  if (conversation.continue_final_message && conversation.add_generation_prompt) {
    throw InputError("continue_final_message and add_generation_prompt cannot both be set",
                     "continue_final_message");
  }
}

Prompt render_conversation(const ChatTemplates& templates, const Template& chosen,
                           const Conversation& conversation, Runtime& runtime) {
  check_conversation(conversation);
  if (runtime.labelling() == Labelling::kByTurns) {
    runtime.authorship().add_turns(conversation.messages, conversation.tools,
                                   conversation.documents);
  } else {
    runtime.authorship().add_messages(conversation.messages);
  }
  const auto render = [&](Value messages) {
    return chosen.render(variables_of(templates, conversation, messages, runtime), runtime);
  };
  if (!conversation.continue_final_message) return render(conversation.messages);
  const Continuation continuation(conversation, chosen.source(), runtime);
  const Prompt marked = render(continuation.marked_messages());
  return marked.first(continuation.cut(marked.text).size());
}

void refuse_failed_template(const TemplateError& error, const Conversation& conversation) {
  throw InputError(ErrorCause::kTemplateFailed, "the chat template failed: " + error.located(),
                   std::string(conversation.param));
}

PromptRenderer::PromptRenderer() = default;
PromptRenderer::~PromptRenderer() = default;

Runtime& PromptRenderer::start(MemoryGuard guard, std::function<void()> checkpoint) {
  return start(std::move(guard), std::move(checkpoint), {});
}

Runtime& PromptRenderer::start(MemoryGuard guard, std::function<void()> checkpoint,
                               const RenderLimits& limits) {
  if (!runtime_) runtime_ = std::make_unique<Runtime>();
  runtime_->reset(limits, std::move(guard));
  runtime_->take_turns(kStepsOfATurn, std::move(checkpoint));
  return *runtime_;
}

Prompt PromptRenderer::render(const ChatTemplates& templates, const Conversation& conversation,
                              MemoryGuard guard, std::function<void()> checkpoint) {
  Runtime& runtime = start(std::move(guard), std::move(checkpoint));
  const std::string param(conversation.param);
  try {
    const Template& chosen = templates.choose(!conversation.tools.is_none(), param);
    return render_conversation(templates, chosen, conversation, runtime);
  } catch (const TemplateError& error) {
    refuse_failed_template(error, conversation);
  }
}

std::size_t PromptRenderer::allocated_bytes() const noexcept {
  return runtime_ ? runtime_->allocated_bytes() : 0;
}

}  // namespace tokserve::chat

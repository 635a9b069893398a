#include "tokenizers/chat/prompt_renderer.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "tokenizers/chat/chat_templates.hpp"
#include "tokenizers/chat/continuation.hpp"
#include "tokenizers/chat/pausable_work.hpp"
#include "tokenizers/chat/runtime.hpp"
#include "tokenizers/errors.hpp"

namespace tokserve::chat {
namespace {

constexpr std::size_t kStepsOfATurn = 150'000;
// Charging for a thread's stack also bounds the number of threads.
constexpr std::size_t kBytesOfALongRender = std::size_t{256} << 10U;

void check_dicts(Value list, const std::string& param) {
  if (list.is_none() || (list.is_list() && std::ranges::all_of(list.items(), &Value::is_dict))) {
    return;
  }
  throw InputError(param + " must be a list of objects", param);
}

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

}  // namespace

PromptRenderer::PromptRenderer() = default;
PromptRenderer::~PromptRenderer() = default;

void PromptRenderer::start(const ChatTemplates& templates, const Conversation& conversation,
                           MemoryGuard guard) {
  long_render_.reset();
  templates_ = &templates;
  conversation_ = conversation;
  guard_ = std::move(guard);
  text_ = {};
  is_first_try_ = true;
}

bool PromptRenderer::run() {
  if (!runtime_) runtime_ = std::make_unique<Runtime>();
  try {
    return std::exchange(is_first_try_, false) ? try_in_one_turn() : take_turn();
  } catch (const TemplateError& error) {
    throw InputError("the chat template failed: " + error.located(),
                     std::string(conversation_.param));
  }
}

// Nearly every render is this short, and so is spared the cost of being able to pause.
bool PromptRenderer::try_in_one_turn() {
  runtime_->reset({.steps = kStepsOfATurn}, guard_);
  try {
    text_ = render();
    return true;
  } catch (const OutOfSteps&) {
    return false;
  }
}

bool PromptRenderer::take_turn() {
  // It is kept only if it pauses, so a render that ends or fails leaves no thread behind.
  std::unique_ptr<PausableWork> work = std::move(long_render_);
  if (!work) {
    if (guard_) guard_(kBytesOfALongRender);
    work = std::make_unique<PausableWork>([this] { text_ = render(); });
    runtime_->reset({}, guard_);
    runtime_->take_turns(kStepsOfATurn, [paused = work.get()] { paused->pause(); });
  }
  if (work->resume()) return true;
  long_render_ = std::move(work);
  return false;
}

std::string_view PromptRenderer::render() {
  const Template& chosen =
      templates_->choose(!conversation_.tools.is_none(), std::string(conversation_.param));
  check_conversation(conversation_);
  if (!conversation_.continue_final_message) {
    return chosen.render(variables_with(conversation_.messages), *runtime_);
  }
  const Continuation continuation(conversation_, chosen.source(), *runtime_);
  return continuation.cut(chosen.render(variables_with(continuation.marked_messages()), *runtime_));
}

// Of two with one name, the first counts.
Value PromptRenderer::variables_with(Value messages) {
  const auto named = std::to_array<DictEntry>({
      {Value::string("messages"), messages},
      {Value::string("tools"), conversation_.tools},
      {Value::string("documents"), conversation_.documents},
      {Value::string("add_generation_prompt"), Value::boolean(conversation_.add_generation_prompt)},
  });
  const std::span<const DictEntry> further = conversation_.variables.entries();
  const std::span<DictEntry> all = runtime_->arena().allocate<DictEntry>(
      named.size() + further.size() + templates_->tokens().size());
  auto out = std::ranges::copy(further, std::ranges::copy(named, all.begin()).out).out;
  for (const auto& [role, content] : templates_->tokens()) {
    *out++ = {Value::string(role), Value::string(content)};
  }
  return Value::dict(all);
}

std::size_t PromptRenderer::allocated_bytes() const noexcept {
  return (runtime_ ? runtime_->allocated_bytes() : 0) + (long_render_ ? kBytesOfALongRender : 0);
}

}  // namespace tokserve::chat

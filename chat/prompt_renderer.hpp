#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "chat/conversation.hpp"
#include "chat/values/arena.hpp"
#include "chat/values/prompt.hpp"

namespace tokserve::chat {

class ChatTemplates;
class Runtime;
class Template;
class TemplateError;
struct RenderLimits;

// Throws InputError if no renderer could take it.
void check_conversation(const Conversation& conversation);

// One render by `chosen`, which is one of the templates, on a runtime that has just been reset.
// Throws TemplateError or InputError.
[[nodiscard]] Prompt render_conversation(const ChatTemplates& templates, const Template& chosen,
                                         const Conversation& conversation, Runtime& runtime);

// Throws the InputError that a caller gets for it.
[[noreturn]] void refuse_failed_template(const TemplateError& error,
                                         const Conversation& conversation);

// Turns conversations into text as apply_chat_template() does, one after another, and keeps its
// memory between them. One thread may use it at a time.
class PromptRenderer {
 public:
  PromptRenderer();
  ~PromptRenderer();

  // The prompt lasts until the next call.
  // `checkpoint` is called several times in a millisecond. Throws InputError, or what the two
  // functions throw.
  [[nodiscard]] Prompt render(const ChatTemplates& templates, const Conversation& conversation,
                              MemoryGuard guard, std::function<void()> checkpoint);
  // Ends the last prompt, and gives the runtime for a render of the caller's own.
  [[nodiscard]] Runtime& start(MemoryGuard guard, std::function<void()> checkpoint);
  [[nodiscard]] Runtime& start(MemoryGuard guard, std::function<void()> checkpoint,
                               const RenderLimits& limits);

  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  std::unique_ptr<Runtime> runtime_;  // Made on first use.
};

}  // namespace tokserve::chat

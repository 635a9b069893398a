#pragma once

#include <cstddef>
#include <memory>

#include "chat/values/arena.hpp"
#include "chat/conversation.hpp"
#include "chat/values/prompt.hpp"

namespace tokserve::chat {

class ChatTemplates;
class PausableWork;
class Runtime;
class Template;

// One render by `chosen`, which is one of the templates, on a runtime that has just been reset.
// Throws TemplateError or InputError.
[[nodiscard]] Prompt render_conversation(const ChatTemplates& templates, const Template& chosen,
                                         const Conversation& conversation, Runtime& runtime);

// Turns conversations into text as apply_chat_template() does, one after another, and keeps its
// memory between them. One thread may use it at a time.
class PromptRenderer {
 public:
  PromptRenderer();
  ~PromptRenderer();

  // The templates, and what the conversation points to, must outlive the calls of run().
  void start(const ChatTemplates& templates, const Conversation& conversation,
             MemoryGuard guard = {});
  // Returns whether the text is ready. A call stops after about a millisecond, so any thread can
  // afford it, and a render may be left unfinished. Throws InputError, or what the guard throws.
  [[nodiscard]] bool run();

  // It lasts until the next start().
  [[nodiscard]] const Prompt& prompt() const noexcept { return prompt_; }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  [[nodiscard]] bool try_in_one_turn();
  [[nodiscard]] bool take_turn();
  [[nodiscard]] Prompt render();

  const ChatTemplates* templates_ = nullptr;
  Conversation conversation_;
  MemoryGuard guard_;
  std::unique_ptr<Runtime> runtime_;  // Made on first use.
  Prompt prompt_;
  bool is_first_try_ = true;
  std::unique_ptr<PausableWork> long_render_;  // Last, since it uses the rest until it ends.
};

}  // namespace tokserve::chat

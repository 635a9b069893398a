#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "chat/labels/turn_form.hpp"
#include "chat/prompt_renderer.hpp"

namespace tokserve::chat {

// Renders conversations together with what the model generates in them. It learns a template's
// turns when they are first wanted, and keeps the latest few. One thread may use it at a time.
class Labeller {
 public:
  // As PromptRenderer::render(), but the prompt has `labelled`. No other templates may ever have
  // the same `templates_number`.
  [[nodiscard]] Prompt render(PromptRenderer& renderer, const ChatTemplates& templates,
                              std::uint64_t templates_number, const Conversation& conversation,
                              const MemoryGuard& guard, const std::function<void()>& checkpoint);

  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  // All that a form depends on. Variables such as enable_thinking change the generation prompt.
  struct Key {
    std::uint64_t templates_number = 0;
    bool has_tools = false;
    bool has_documents = false;
    std::string variables;

    bool operator==(const Key&) const = default;
  };
  struct Known {
    Key key;
    std::optional<TurnForm> form;
  };

  // Of `key_`. It lasts until the next call.
  [[nodiscard]] const std::optional<TurnForm>& form(
      const std::function<std::optional<TurnForm>()>& learn);

  Key key_;
  std::vector<Known> known_;  // The oldest first.
};

// Gives a prompt that the runtime has rendered with Labelling::kByTags its `labelled`.
void label_by_tags(Prompt& prompt, const Conversation& conversation, Runtime& runtime);

}  // namespace tokserve::chat

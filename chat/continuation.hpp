#pragma once

#include <string_view>

#include "chat/conversation.hpp"
#include "chat/values/runtime.hpp"

namespace tokserve::chat {

// continue_final_message, as transformers does it: a marker is added to the final message's text,
// and the prompt is cut where the template puts the marker. Both steps throw InputError.
class Continuation {
 public:
  Continuation(const Conversation& conversation, std::string_view template_source,
               Runtime& runtime);

  [[nodiscard]] Value marked_messages() const noexcept { return messages_; }
  [[nodiscard]] std::string_view cut(std::string_view prompt) const;

 private:
  // The string, or the list of parts, with the marker after its last text.
  [[nodiscard]] Value marked(Value content);

  Runtime& runtime_;
  Value messages_;
  std::string_view final_text_;
};

}  // namespace tokserve::chat

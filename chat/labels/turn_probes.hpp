#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "chat/conversation.hpp"
#include "chat/values/arena.hpp"
#include "chat/values/prompt.hpp"

namespace tokserve::chat {

// Renders made-up conversations, and gives the gaps around the last turn of the assistant in them.
class TurnProbes {
 public:
  // All from kAnswer on are the assistant's.
  enum class Message : std::uint8_t {
    kSystem,
    kUser,
    kResult,
    kAnswer,
    kEmptyAnswer,
    kReasonedAnswer,
    kNamedAnswer,
    kCall,
    kTwoCalls,
  };
  using Messages = std::initializer_list<Message>;
  static constexpr std::string_view kName = "qzvname";  // Of a named answer.

  struct Gaps {
    std::string before;  // The turn's first passage.
    std::string after;   // Its last.
  };

  // Renders with Labelling::kByTurns, or gives nothing if the template refuses.
  using Renderer = std::function<std::optional<Prompt>(const Conversation&)>;

  // The probes get the variables of `like`, which must outlive this, and tools and documents if it
  // has any.
  TurnProbes(const Conversation& like, Renderer render);

  // Nothing if the template refuses these messages in every shape, or leaves the turn out.
  [[nodiscard]] std::optional<Gaps> around_turn(Messages messages);
  // What follows the last passage.
  [[nodiscard]] std::optional<std::string> ending(Messages messages, bool add_generation_prompt);
  // What follows a user's text with the generation prompt, if the request sets no variables.
  [[nodiscard]] std::optional<std::string> default_prompt() const;

 private:
  // Calls read(prompt) for each shape that renders, until it gives something.
  template <typename Read>
  [[nodiscard]] auto first_reading(Messages messages, bool add_generation_prompt, const Read& read);

  const Conversation& like_;
  Renderer render_;
  Arena arena_;
  unsigned usual_shape_ = 0;  // The one that was taken last.
};

}  // namespace tokserve::chat

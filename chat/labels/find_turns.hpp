#pragma once

#include "chat/conversation.hpp"
#include "chat/labels/turn_form.hpp"
#include "chat/values/runtime.hpp"

namespace tokserve::chat {

// What the model generates in a prompt that the runtime has rendered with Labelling::kByTurns. It
// lasts as long as the prompt. Throws InputError where that cannot be told, or TemplateError if it
// takes too many steps.
[[nodiscard]] tokenizers::LabelledText find_turns(const Conversation& conversation,
                                                  const Prompt& prompt, const TurnForm& form,
                                                  Runtime& runtime);

}  // namespace tokserve::chat

#pragma once

#include <cstddef>

#include "chat/conversation.hpp"
#include "chat/values/arena.hpp"
#include "tokenizers/text/labelled_text.hpp"

// Data sets mark the assistant's turns that a model must not learn, as with OpenAI's `weight: 0`.
namespace tokserve::chat {

// Of one of the assistant's messages. Throws InputError for a mark that labels cannot express.
[[nodiscard]] bool is_excluded(const Conversation& conversation, std::size_t message);

// For ranges that do not say whose turn they are. Throws InputError if that matters and cannot be
// told.
[[nodiscard]] tokenizers::LabelledText without_excluded_turns(tokenizers::LabelledText labelled,
                                                              const Conversation& conversation,
                                                              Arena& arena);

}  // namespace tokserve::chat

#pragma once

#include <optional>
#include <string>

#include "chat/conversation.hpp"
#include "chat/values/arena.hpp"
#include "chat/values/prompt.hpp"

// Turns are found by their passages. Another role's numbers and a call without arguments leave
// none, so where a template's markers do not set them apart either, they would be labelled wrongly.
namespace tokserve::chat {

// The messages with other numbers and booleans in the content of all roles but the assistant's, if
// there are any. The labelled text must be the same for both.
[[nodiscard]] std::optional<Value> with_other_numbers(Value messages, Arena& arena);

// Its ranges, joined, or nothing if it has no `labelled`.
[[nodiscard]] std::string labelled_text(const Prompt& prompt);

// Throws InputError if the prompt names a call without arguments, but only outside the labels.
void check_bare_calls(const Conversation& conversation, const Prompt& prompt,
                      const tokenizers::LabelledText& labelled);

}  // namespace tokserve::chat

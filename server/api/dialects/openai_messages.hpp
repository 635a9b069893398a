#pragma once

#include <string_view>

#include "chat/message_form.hpp"
#include "chat/values/arena.hpp"
#include "chat/values/value.hpp"
#include "core/json/reader.hpp"

namespace tokserve::api {

// A body's `messages`, as vLLM hands them to a template of this form, after a message with its
// `system` and `instructions` if it has those. docs/migrating.md has the rules. The value lies in
// the arena and the parsed body. The guard is told of large scratch memory outside the arena.
// Throws InputError, or what the guard throws.
[[nodiscard]] chat::Value read_openai_messages(core::JsonValue body, const chat::MessageForm& form,
                                               chat::Arena& arena, const chat::MemoryGuard& guard);

// The texts of the parts of a message that has been read, joined.
[[nodiscard]] std::string_view text_of_message(core::JsonValue message, std::string_view separator,
                                               chat::Arena& arena);

}  // namespace tokserve::api

#pragma once

#include <cstddef>
#include <string_view>

#include "chat/template.hpp"
#include "chat/values/arena.hpp"
#include "chat/values/value.hpp"
#include "core/json/reader.hpp"

namespace tokserve::api {

// Anthropic's `system` and the Responses API's `instructions`, joined, or empty. Throws InputError.
[[nodiscard]] std::string_view read_system_prompt(core::JsonValue body, chat::Arena& arena);

// OpenAI's `messages`, as vLLM hands them to this template, after a message with the system prompt
// unless that is empty. docs/migrating.md has the rules. The value lies in the arena and the parsed
// body. The guard is told of large scratch memory outside the arena. Throws InputError, or what the
// guard throws.
[[nodiscard]] chat::Value rewrite_messages(std::string_view system_prompt, core::JsonValue messages,
                                           const chat::Template& chosen, chat::Arena& arena,
                                           const chat::MemoryGuard& guard);

// The texts of the parts of the message at `index`, joined. Throws InputError.
[[nodiscard]] std::string_view text_of_message(core::JsonValue message, std::size_t index,
                                               std::string_view separator, chat::Arena& arena);

}  // namespace tokserve::api

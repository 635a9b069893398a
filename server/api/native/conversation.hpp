#pragma once

#include "chat/conversation.hpp"
#include "chat/values/arena.hpp"
#include "core/json/reader.hpp"

namespace tokserve::api {

// Reads `conversation` and the fields that go with it, from a body that has it. The result points
// into the arena and the body's parser. Throws InputError.
[[nodiscard]] chat::Conversation read_conversation(core::JsonValue body, chat::Arena& arena);

}  // namespace tokserve::api

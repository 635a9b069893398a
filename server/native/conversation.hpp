#pragma once

#include "server/json/reader.hpp"
#include "tokenizers/chat/arena.hpp"
#include "tokenizers/chat/conversation.hpp"

namespace tokserve {

// Reads `conversation` and the fields that go with it, from a body that has it. The result points
// into the arena and the body's parser. Throws InputError.
[[nodiscard]] chat::Conversation read_conversation(JsonValue body, chat::Arena& arena);

}  // namespace tokserve

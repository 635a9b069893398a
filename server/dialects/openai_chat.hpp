#pragma once

#include "core/encode_task.hpp"
#include "server/call.hpp"
#include "server/json/reader.hpp"

// Reads a body with OpenAI's `messages` into a request with a conversation, anew. Its values lie
// in the request's arena and the parsed body. Both functions throw InputError, UnknownModel, or as
// Call::reserve() does.
namespace tokserve {

// The fields that vLLM's /tokenize takes.
void read_openai_messages(Call& call, JsonValue body, EncodeRequest& request);
// A whole request for a chat completion, where `documents` and `reasoning_effort` count too.
void read_openai_chat(Call& call, JsonValue body, EncodeRequest& request);

}  // namespace tokserve

#pragma once

#include "core/encode_task.hpp"
#include "core/json/reader.hpp"
#include "server/api/call.hpp"

namespace tokserve::api {

// Whose rules hold where the servers differ. SGLang lets `tool_choice` decide which tools the
// template sees, and gives it the variables `thinking` and `response_format`. llama.cpp uses the
// template even of a family that vLLM renders without.
enum class ChatRules { kVllm, kSglang, kLlamaCpp };

// Reads a body with OpenAI's `messages` into a request with a conversation, anew. Its values lie
// in the request's arena and the parsed body. Throws InputError, UnknownModel, or as
// Call::reserve() does.
void read_openai_chat(Call& call, core::JsonValue body, core::EncodeRequest& request,
                      ChatRules rules = ChatRules::kVllm);

}  // namespace tokserve::api

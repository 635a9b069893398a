#pragma once

#include "core/encode_task.hpp"
#include "core/json/reader.hpp"
#include "server/api/call.hpp"

namespace tokserve::api {

// Reads a body of Anthropic's Messages API into a request with a conversation, anew, by the rules
// of docs/gateways.md. Its values lie in the request's arena and the parsed body. Throws
// InputError, UnknownModel, or as Call::reserve() does.
void read_anthropic_messages(Call& call, core::JsonValue body, core::EncodeRequest& request);

}  // namespace tokserve::api

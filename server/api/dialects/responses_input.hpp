#pragma once

#include <string_view>

#include "core/encode_task.hpp"
#include "core/json/reader.hpp"
#include "server/api/call.hpp"

namespace tokserve::api {

// A template sees a function of a namespace as NAMESPACE__NAME.
inline constexpr std::string_view kNamespaceSeparator = "__";

// Reads a body of OpenAI's Responses API into a request with a conversation, anew, by the rules of
// docs/gateways.md. Its values lie in the request's arena and the parsed body. Throws InputError,
// UnknownModel, or as Call::reserve() does.
void read_responses_input(Call& call, core::JsonValue body, core::EncodeRequest& request);

}  // namespace tokserve::api

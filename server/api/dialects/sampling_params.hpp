#pragma once

#include "base/output.hpp"
#include "core/encode_task.hpp"
#include "core/json/reader.hpp"

namespace tokserve::api {

// Appends the `sampling_params` of a render route's answer: the fields of the body that are meant
// for the engine, once they are checked. What the body leaves out is left to the engine, which
// knows the model's defaults. The request must have its conversation if it is a chat. Throws
// InputError, or what the guard of the request's arena throws.
void append_sampling_params(core::JsonValue body, core::EncodeRequest& request, Output& out);
// The same for a body of Anthropic's Messages API, and for one of the Responses API.
void append_messages_sampling(core::JsonValue body, core::EncodeRequest& request, Output& out);
void append_responses_sampling(core::JsonValue body, core::EncodeRequest& request, Output& out);

}  // namespace tokserve::api

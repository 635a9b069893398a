#pragma once

#include "chat/values/value.hpp"
#include "core/encode_task.hpp"
#include "core/json/reader.hpp"

namespace tokserve::api {

// What a render request lets the engine generate, as vLLM's `structured_outputs`, or none. It comes
// from a `tool_choice` that forces a call, from `response_format`, or from the field of that name.
// The request must have its conversation if it is a chat, and the value lies in its arena. Throws
// InputError, or what the arena's guard throws.
[[nodiscard]] chat::Value read_structured_outputs(core::JsonValue body,
                                                  core::EncodeRequest& request);
// The same for Anthropic's `tool_choice` and `output_config.format`.
[[nodiscard]] chat::Value read_messages_outputs(core::JsonValue body, core::EncodeRequest& request);
// The same for the Responses API's `tool_choice` and `text.format`.
[[nodiscard]] chat::Value read_responses_outputs(core::JsonValue body,
                                                 core::EncodeRequest& request);

}  // namespace tokserve::api

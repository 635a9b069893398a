#pragma once

#include <span>
#include <string_view>

#include "chat/conversation.hpp"
#include "chat/message_form.hpp"
#include "core/encode_task.hpp"
#include "core/json/reader.hpp"
#include "server/api/call.hpp"
#include "server/api/dialects/body_field.hpp"

// What the readers of the three chat APIs share. Each reads its tools, fills a chat::Transcript,
// and has that laid out for the model. The values lie in the request's arena and the parsed body.
// Every function throws InputError, UnknownModel, or as Call::reserve() does.
namespace tokserve::api {

// Starts the request anew, with its model and a conversation that has the body's
// `chat_template_kwargs` and asks for a generation prompt. `param` is the field of the messages.
chat::Conversation& begin_chat_request(Call& call, core::JsonValue body, std::string_view param,
                                       core::EncodeRequest& request);

// If `tools` is empty, those of the kwargs count.
void set_tools(std::span<const chat::Value> tools, chat::Conversation& conversation);
// It also switches thinking on, or off for "none", unless the kwargs have a say.
void set_reasoning_effort(std::string_view effort, core::EncodeRequest& request);
void set_variable_unless_given(std::string_view name, chat::Value value,
                               core::EncodeRequest& request);
// The prompt then ends within the final message.
void leave_final_message_open(chat::Conversation& conversation) noexcept;

// The family that renders the request, or null if a template does.
[[nodiscard]] const chat::Family* family_of(const core::EncodeRequest& request) noexcept;
// What the model takes for this request, which must have its tools.
[[nodiscard]] const chat::MessageForm& message_form_of(const core::EncodeRequest& request);

// For a message of the other two APIs, which has no place for the calls and the reasoning of a chat
// completion's. Throws InputError if it has them.
void refuse_chat_keys(const BodyField& message);

}  // namespace tokserve::api

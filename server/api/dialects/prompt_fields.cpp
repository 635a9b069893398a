#include "server/api/dialects/prompt_fields.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "base/errors.hpp"

namespace tokserve::api {
namespace {

// Those that read_openai_chat() renders.
constexpr auto kChatPromptFields = std::to_array<std::string_view>(
    {"messages", "system", "instructions", "tools", "functions", "documents"});

constexpr auto kOtherPromptFields = std::to_array<std::string_view>(
    {// The native API.
     "text", "text_pair", "conversation",
     // OpenAI and Anthropic.
     "prompt", "suffix", "input", "previous_response_id", "mcp_servers",
     // vLLM and SGLang.
     "prompt_embeds", "prompt_token_ids", "input_ids", "input_embeds", "image_data", "audio_data",
     "video_data",
     // llama.cpp.
     "content", "system_prompt", "input_prefix", "input_suffix", "input_extra",
     // TEI.
     "inputs", "prompt_name"});

void refuse_unread_fields(core::JsonValue body, std::span<const std::string_view> refused,
                          std::string_view read) {
  body.for_each_member([&](std::string_view name, core::JsonValue value) {
    if (name == read || std::ranges::find(refused, name) == refused.end()) return;
    if (holds_nothing(value)) return;
    const std::string field(name);
    throw InputError(field + " would be part of the prompt, and cannot be read beside " +
                         std::string(read) + "; put its text there, or leave it out",
                     field);
  });
}

}  // namespace

void refuse_prompt_fields_besides(core::JsonValue body, std::string_view field) {
  refuse_unread_fields(body, kChatPromptFields, field);
  refuse_unread_fields(body, kOtherPromptFields, field);
}

void refuse_prompt_fields_besides_chat(core::JsonValue body) {
  refuse_unread_fields(body, kOtherPromptFields, "messages");
}

bool holds_nothing(core::JsonValue value) noexcept {
  return value.is_null() || value.size() == 0U || value.string() == "";
}

}  // namespace tokserve::api

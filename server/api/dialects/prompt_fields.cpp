#include "server/api/dialects/prompt_fields.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/errors.hpp"

namespace tokserve::api {
namespace {

constexpr auto kPromptFields = std::to_array<std::string_view>(
    {// The native API.
     "text", "text_pair", "conversation",
     // OpenAI and Anthropic.
     "messages", "system", "instructions", "tools", "functions", "prompt", "suffix", "input",
     "previous_response_id", "mcp_servers",
     // vLLM and SGLang.
     "documents", "previous_input_messages", "prompt_embeds", "prompt_token_ids", "input_ids",
     "input_embeds", "image_data", "audio_data", "video_data",
     // llama.cpp.
     "content", "system_prompt", "input_prefix", "input_suffix", "input_extra",
     // TEI.
     "inputs", "prompt_name"});

}  // namespace

void refuse_prompt_fields_besides(core::JsonValue body, std::string_view field,
                                  std::initializer_list<std::string_view> also_read) {
  body.for_each_member([&](std::string_view name, core::JsonValue value) {
    if (name == field || std::ranges::find(also_read, name) != also_read.end()) return;
    if (std::ranges::find(kPromptFields, name) == kPromptFields.end()) return;
    if (holds_nothing(value)) return;
    const std::string unread(name);
    throw InputError(unread + " would be part of the prompt, and cannot be read beside " +
                         std::string(field) + "; put its text there, or leave it out",
                     unread);
  });
}

bool holds_nothing(core::JsonValue value) noexcept {
  return value.is_null() || value.size() == 0U || value.string() == "";
}

}  // namespace tokserve::api

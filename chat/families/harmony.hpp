#pragma once

#include <span>
#include <string_view>

#include "chat/families/prompt_writer.hpp"

// Harmony, the format of gpt-oss, as vLLM fills it in.
namespace tokserve::chat::families {

// An empty `date` is today's.
void render_harmony(PromptWriter& out, std::string_view date);

// Declares each function in Harmony's TypeScript.
void write_harmony_functions(PromptWriter& out, std::span<const Tool> tools);

}  // namespace tokserve::chat::families

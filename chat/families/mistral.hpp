#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "chat/families/prompt_writer.hpp"

// Mistral's formats from v3 to v15, as mistral-common 1.13 writes them for vLLM.
namespace tokserve::chat::families {

// What a tekken.json says about its prompts.
struct MistralFormat {
  int version = 0;
  bool has_thinking = false;  // Whether the vocabulary has [THINK] and [/THINK].
  // From v15 on, a prompt states the request's settings.
  std::vector<std::string> efforts = {};
  std::string default_effort = {};
  bool states_schema = false;
};

// `tekken` is the text of a file that has loaded. Throws LoadError.
[[nodiscard]] MistralFormat read_mistral_format(const std::string& tekken);

void render_mistral(PromptWriter& out, const MistralFormat& format);

// Refuses the conversations that mistral-common refuses, though it checks no schema. The exception
// is one that ends with the assistant's finished turn, as for training.
void check_mistral_conversation(const PromptWriter& out, const MistralFormat& format);

// vLLM keeps the last nine characters of a call's id, which is all that the formats allow.
[[nodiscard]] std::string_view mistral_call_id(std::string_view id) noexcept;

}  // namespace tokserve::chat::families

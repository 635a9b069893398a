#pragma once

#include <span>
#include <string_view>

#include "chat/families/prompt_writer.hpp"

// The formats of DeepSeek V3.2, V4 and V4.1, as vLLM's Rust front end writes them.
namespace tokserve::chat::families {

void render_deepseek_v32(PromptWriter& out);
void render_deepseek_v4(PromptWriter& out);
void render_deepseek_v41(PromptWriter& out);

// What they share.
namespace deepseek {

inline constexpr std::string_view kBegin = "<｜begin▁of▁sentence｜>";
inline constexpr std::string_view kEnd = "<｜end▁of▁sentence｜>";
inline constexpr std::string_view kSystem = "<｜System｜>";
inline constexpr std::string_view kUser = "<｜User｜>";
inline constexpr std::string_view kAssistant = "<｜Assistant｜>";
inline constexpr std::string_view kThink = "<think>";
inline constexpr std::string_view kEndOfThink = "</think>";

// A version's markup for calls, which DeepSeek calls DSML.
struct Dsml {
  std::string_view calls;  // The names of its three tags.
  std::string_view invoke;
  std::string_view parameter;
  // V4 passes arguments that are not a JSON object as one string, and lets no call spell a token.
  bool is_v4 = true;
};

void write_calls(PromptWriter& out, const Message& message, const Dsml& dsml);
// The block that the instructions show. `name` stands for a tool's.
void write_example(PromptWriter& out, const Dsml& dsml, std::string_view name);
// A line of JSON for each, without the last line's end.
void write_schemas(PromptWriter& out, std::span<const Tool> tools);

}  // namespace deepseek
}  // namespace tokserve::chat::families

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "chat/conversation.hpp"
#include "chat/values/runtime.hpp"

// A conversation in OpenAI's style, checked and typed, as the families' renderers read it. It lies
// in the runtime's arena and the conversation. Every function throws InputError.
namespace tokserve::chat::families {

enum class Role : std::uint8_t { kSystem, kDeveloper, kUser, kAssistant, kTool };

struct ContentPart {
  std::string_view text;
  bool is_thinking = false;
};

struct Tool {
  std::string_view name;
  Value description;  // A string, or none. The next two may be none too.
  Value parameters;
  Value strict;
  bool is_deferred = false;  // To be left out of the prompt until a search finds it.
};

struct ToolCall {
  std::string_view id;
  std::string_view name;
  Value arguments;  // A dict, or a string that need not be JSON.
};

struct Message {
  Role role = Role::kUser;
  std::span<const ContentPart> content = {};
  bool has_parts = false;            // Its content came as a list that is not empty.
  std::span<const Tool> tools = {};  // A developer's.
  std::string_view call_id = {};     // A tool's.
  // The assistant's.
  std::optional<std::string_view> reasoning = {};
  std::span<const ToolCall> calls = {};
  std::string_view refusal = {};  // Only in place of content.

  [[nodiscard]] bool has_text() const noexcept;
};

[[nodiscard]] std::span<Message> read_messages(const Conversation& conversation, Runtime& runtime);
// `tools` is a list, or none. `place` is what errors call it.
[[nodiscard]] std::span<const Tool> read_tool_list(Value tools, std::string_view place,
                                                   Runtime& runtime);

// Whether the model is to reason, and how hard, as vLLM settles it from the variables `thinking`,
// `enable_thinking` and `reasoning_effort`.
struct Reasoning {
  std::optional<bool> is_on;
  Value effort = Value::none();  // Or a string or a number.
};

[[nodiscard]] Reasoning read_reasoning(Value variables);
// Absent if the variable is.
[[nodiscard]] std::optional<bool> read_switch(Value variables, std::string_view name);

}  // namespace tokserve::chat::families

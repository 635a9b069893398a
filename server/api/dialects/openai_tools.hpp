#pragma once

#include <string>

#include "chat/values/arena.hpp"
#include "chat/values/value.hpp"
#include "core/json/reader.hpp"

// OpenAI's tools and their calls, as vLLM hands them to a template. Their older forms, `functions`
// and `function_call`, become the newer. The values lie in the arena and the parsed body. Every
// function throws InputError.
namespace tokserve::api {

// A body's tools, or none if it has not one. Each is rebuilt with its keys in a fixed order, which
// `tojson` shows.
[[nodiscard]] chat::Value read_tools(core::JsonValue body, chat::Arena& arena);

struct ToolChoice {
  enum class Kind { kFree, kAny, kNamed };  // Whether the model must call a tool, and which.

  Kind kind = Kind::kFree;
  chat::Value tools;  // Those that it may call, or none.
};

[[nodiscard]] ToolChoice read_tool_choice(core::JsonValue body, chat::Value tools);
// The tools that SGLang shows the template: all, unless the choice is "none" or names one.
[[nodiscard]] chat::Value chosen_tools(core::JsonValue body, chat::Value tools);

// An assistant's calls, or none if it made not one. Their arguments become objects. `place` is what
// errors call the message. The guard is told of the scratch memory for parsing, and may throw.
[[nodiscard]] chat::Value read_tool_calls(core::JsonValue message, const std::string& place,
                                          chat::Arena& arena, const chat::MemoryGuard& guard);

}  // namespace tokserve::api

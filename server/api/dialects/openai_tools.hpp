#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "chat/message_form.hpp"
#include "chat/values/arena.hpp"
#include "chat/values/arena_list.hpp"
#include "chat/values/value.hpp"
#include "core/json/reader.hpp"
#include "server/api/dialects/body_field.hpp"

// Tools and their calls in OpenAI's shape, which is how vLLM hands those of any API to a template.
// The older forms, `functions` and `function_call`, become the newer. The values lie in the arena
// and the parsed body. Every function throws InputError.
namespace tokserve::api {

// A tool with its keys in a fixed order, which `tojson` shows. `definition` has its description
// and its switches, and its parameters too unless those are given.
[[nodiscard]] chat::Value make_tool(std::string_view name, core::JsonValue definition,
                                    chat::Arena& arena,
                                    std::optional<chat::Value> parameters = std::nullopt);
[[nodiscard]] std::string_view name_of_tool(chat::Value tool) noexcept;

// Those of a chat completion's body.
[[nodiscard]] std::span<const chat::Value> read_tools(core::JsonValue body, chat::Arena& arena);

struct ToolChoice {
  enum class Kind { kFree, kAny, kNamed };  // Whether the model must call a tool, and which.

  Kind kind = Kind::kFree;
  chat::Value tools;  // Those that it may call, or none.
};

// The choice of the named tool, or of any. `field` is what asks for it.
[[nodiscard]] ToolChoice force_tool_call(const std::string& field,
                                         std::optional<std::string_view> name, chat::Value tools);
[[nodiscard]] ToolChoice read_tool_choice(core::JsonValue body, chat::Value tools);
// The tools that SGLang shows the template: all, unless the choice is "none" or names one.
[[nodiscard]] chat::Value chosen_tools(core::JsonValue body, chat::Value tools);

// The `arguments` of a call, as an object. The guard is told of the scratch memory for parsing,
// and may throw.
[[nodiscard]] chat::Value read_arguments(const BodyField& call, const chat::MessageForm& form,
                                         chat::Arena& arena, const chat::MemoryGuard& guard);
// Those of an assistant's message in a chat completion.
[[nodiscard]] chat::ArenaList<chat::Value> read_tool_calls(const BodyField& message,
                                                           const chat::MessageForm& form,
                                                           chat::Arena& arena,
                                                           const chat::MemoryGuard& guard);

}  // namespace tokserve::api

#pragma once

#include <string>

#include "server/json/reader.hpp"
#include "tokenizers/chat/arena.hpp"
#include "tokenizers/chat/value.hpp"

// OpenAI's tools and their calls, as vLLM hands them to a template. The values lie in the arena
// and the parsed body. Both functions throw InputError.
namespace tokserve {

// Each tool is rebuilt with its keys in a fixed order, which `tojson` shows.
[[nodiscard]] chat::Value rewrite_tools(JsonValue tools, chat::Arena& arena);
// Each call's arguments become an object. `field` is what errors call the list. The guard is
// told of the scratch memory for parsing them, and may throw.
[[nodiscard]] chat::Value rewrite_tool_calls(JsonValue calls, const std::string& field,
                                             chat::Arena& arena, const chat::MemoryGuard& guard);

}  // namespace tokserve

#pragma once

#include <optional>
#include <string_view>

#include "tokenizers/chat/arena.hpp"
#include "tokenizers/chat/value.hpp"

namespace tokserve::chat {

// What Python's json.loads() gives, with keys in their order, or nothing if the text is not JSON.
// The value lies wholly in the arena. Throws InputError if it nests too deeply.
[[nodiscard]] std::optional<Value> parse_json(std::string_view json, Arena& arena);

}  // namespace tokserve::chat

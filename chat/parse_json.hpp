#pragma once

#include <optional>
#include <string_view>

#include "chat/values/arena.hpp"
#include "chat/values/value.hpp"

namespace tokserve::chat {

// What Python's json.loads() gives, with keys in their order, or nothing if it would fail or give a
// lone surrogate. The value lies wholly in the arena, and the guard is told of the scratch memory.
// Throws InputError if it nests too deeply, or what the guard throws.
[[nodiscard]] std::optional<Value> parse_json(std::string_view json, Arena& arena,
                                              const MemoryGuard& guard = {});

}  // namespace tokserve::chat

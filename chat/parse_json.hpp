#pragma once

#include <memory>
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

// The same for one text after another, with scratch memory that it keeps between them.
class ValueParser {
 public:
  ValueParser();
  ~ValueParser();

  [[nodiscard]] std::optional<Value> parse(std::string_view json, Arena& arena,
                                           const MemoryGuard& guard = {});

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace tokserve::chat

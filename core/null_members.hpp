#pragma once

#include "chat/values/arena.hpp"
#include "chat/values/value.hpp"

// Arrow gives all the objects of a column the same members, and fills those that one lacks with
// null. A template would print them, or take them for present.
namespace tokserve::core {

// The value without the null members of its dicts, at any depth. Only what changes is copied.
[[nodiscard]] chat::Value without_null_members(chat::Value value, chat::Arena& arena);

// Whether the messages, which are dicts, all have the same members, as they do from Arrow. Those
// that people write differ as soon as one has a tool call.
[[nodiscard]] bool have_same_members(chat::Value messages) noexcept;

// Whether a JSON schema has a null member that can mean nothing, unlike a `default` or a `const`.
[[nodiscard]] bool has_idle_null(chat::Value schema) noexcept;

}  // namespace tokserve::core

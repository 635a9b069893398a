#pragma once

#include <cstdint>

#include "chat/values/arena.hpp"
#include "chat/values/value.hpp"
#include "core/arrow/column.hpp"

namespace tokserve::core {

// Arrow gives every struct of a column the members of all, with nulls for those that it lacked. A
// template asks which members a message has, so it should see it as it was before.
enum class NullMembers : std::uint8_t { kAbsent, kKept };

// The cell as JSON would hold it. A column of JSON is parsed, and dates and times are spelled as in
// ISO 8601. A decimal is a string of all its digits. The value lies wholly in the arena, and no two
// of its strings share bytes, since an address tells who wrote a string. Throws InputError.
[[nodiscard]] chat::Value value_of(ArrowCell cell, chat::Arena& arena,
                                   NullMembers nulls = NullMembers::kAbsent);

}  // namespace tokserve::core

#pragma once

#include <string_view>

#include "base/output.hpp"
#include "chat/values/value.hpp"

namespace tokserve::core {

// Appends a value that came from JSON, for an answer that repeats part of its request. Throws
// InputError, naming `field`, if it holds NaN or an infinity.
void append_json_value(Output& out, std::string_view field, chat::Value value);

}  // namespace tokserve::core

#pragma once

#include <cstdint>
#include <string_view>

#include "base/output.hpp"
#include "chat/values/value.hpp"

namespace tokserve::core {

// JSON has no NaN or infinity. Their replacements are null and 1e999, which reads as an infinity.
enum class NonFinite : std::uint8_t { kRefused, kReplaced };

// Appends a value of the kinds that JSON makes. To refuse is to throw an InputError naming `field`.
void append_json_value(Output& out, std::string_view field, chat::Value value,
                       NonFinite non_finite = NonFinite::kRefused);

}  // namespace tokserve::core

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "chat/values/runtime.hpp"

// Values as Python prints them. Those whose text would hold an address are an error.
namespace tokserve::chat {

void write_str(Runtime& runtime, Value value);
void write_repr(Runtime& runtime, Value value);
// What str() gives, except that markup stays markup.
[[nodiscard]] Value to_str(Runtime& runtime, Value value);
// As markup for HTML.
[[nodiscard]] Value escaped(Runtime& runtime, Value value);

[[nodiscard]] std::string repr_of_real(double number);
// Writes the prefix, and then the code in so many hex digits.
void write_hex_escape(Runtime& runtime, std::string_view prefix, char32_t code, std::size_t digits);

}  // namespace tokserve::chat

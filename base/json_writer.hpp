#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/offset.hpp"
#include "base/output.hpp"

namespace tokserve {

// Appends valid UTF-8 as a JSON string: in quotes, or only what goes between them.
void append_json_string(Output& out, std::string_view text);
void append_json_escaped(Output& out, std::string_view text);
void append_number(Output& out, std::uint64_t number);

// These write elements of a list, each followed by a comma. A kernel may have faster ones.
void append_numbers(Output& out, std::span<const std::uint32_t> numbers);
void append_offsets(Output& out, std::span<const Offset> offsets);

// Turns the last `size` bytes into `count` copies of them, where `count` is at least 1.
void repeat_last(Output& out, std::size_t size, std::size_t count);

}  // namespace tokserve

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace tokserve::config {

// Reads a JSON object of tokens and their ids, or the path of a file with one. Throws BadValue.
[[nodiscard]] std::map<std::string, std::uint32_t> parse_special_tokens(std::string_view text);

}  // namespace tokserve::config

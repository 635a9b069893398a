#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Numbers as messages show them.
namespace tokserve {

// "1 row", "1,234 rows".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);
[[nodiscard]] std::string with_commas(std::uint64_t number);
[[nodiscard]] std::string with_decimals(double number, int decimals);

}  // namespace tokserve

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tokserve {

// The name that `unknown` is likeliest a misspelling of, if any is close. It is one of `names`.
[[nodiscard]] std::optional<std::string_view> nearest_name(std::string_view unknown,
                                                           std::span<const std::string_view> names);

// Calls `flag` unknown, and suggests the nearest of `names`, which lack their "--".
[[nodiscard]] std::string unknown_flag_message(std::string_view flag,
                                               std::span<const std::string_view> names);

}  // namespace tokserve

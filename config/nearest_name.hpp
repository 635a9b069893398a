#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace tokserve {

// The name that `unknown` is likeliest a misspelling of, if any is close. It is one of `names`.
[[nodiscard]] std::optional<std::string_view> nearest_name(std::string_view unknown,
                                                           std::span<const std::string_view> names);

}  // namespace tokserve

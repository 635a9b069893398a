#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "server/api/route.hpp"

namespace tokserve::api {

// A route's index here also indexes its metrics. The first stands for any unknown path.
[[nodiscard]] std::span<const Route> all_routes() noexcept;
inline constexpr std::size_t kNoRoute = 0;

// The index of the first route that the path matches, whatever the method.
[[nodiscard]] std::size_t find_route(std::string_view path) noexcept;
}  // namespace tokserve::api

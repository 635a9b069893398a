#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "server/routes/route.hpp"

namespace tokserve {

// The tables that are joined here: our own API, and the routes of other servers.
[[nodiscard]] std::span<const Route> native_routes() noexcept;
[[nodiscard]] std::span<const Route> dialect_routes() noexcept;

// A route's index here also indexes its metrics. The first stands for any unknown path.
[[nodiscard]] std::span<const Route> all_routes() noexcept;
inline constexpr std::size_t kNoRoute = 0;

// The index of the first route that the path matches, whatever the method.
[[nodiscard]] std::size_t find_route(std::string_view path) noexcept;
// What stands for {name} in a path that matches the route, still percent-encoded.
[[nodiscard]] std::string_view name_in_path(const Route& route, std::string_view path) noexcept;

// Whether errors have the shape of KServe's protocol, as all under /v2 do, known routes or not.
[[nodiscard]] bool has_kserve_errors(std::string_view path) noexcept;

}  // namespace tokserve

#include "server/api/routes/router.hpp"

#include <array>
#include <vector>

#include "server/api/dialects/dialect_routes.hpp"
#include "server/api/routes/native_routes.hpp"

namespace tokserve::api {
namespace {

// Our own routes, at the paths that other servers have for them.
constexpr auto kAliasRoutes = std::to_array<Route>({
    {http::Method::kPost, "/v1/tokenize", Route::Kind::kWork, make_tokenize_handler},
    {http::Method::kPost, "/v1/detokenize", Route::Kind::kWork, make_detokenize_handler},
});

std::vector<Route> join_route_tables() {
  std::vector<Route> routes = {{http::Method::kOther, "other", Route::Kind::kProbe, nullptr}};
  for (const Route& route : kNativeRoutes) routes.push_back(route);
  for (const Route& route : kAliasRoutes) routes.push_back(route);
  for (const Route& route : kDialectRoutes) routes.push_back(route);
  return routes;
}

bool matches(std::string_view pattern, std::string_view path) noexcept {
  if (path == pattern) return true;
  const std::size_t place = pattern.find('{');
  return place != std::string_view::npos && path.starts_with(pattern.substr(0, place)) &&
         path.substr(place).ends_with(pattern.substr(place + kNamePlace.size()));
}

}  // namespace

std::span<const Route> all_routes() noexcept {
  static const std::vector<Route> kJoined = join_route_tables();
  return kJoined;
}

std::size_t find_route(std::string_view path) noexcept {
  const std::span<const Route> routes = all_routes();
  for (std::size_t index = kNoRoute + 1; index < routes.size(); ++index) {
    if (matches(routes[index].path, path)) return index;
  }
  return kNoRoute;
}

}  // namespace tokserve::api

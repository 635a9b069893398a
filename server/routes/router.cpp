#include "server/routes/router.hpp"

#include <vector>

namespace tokserve {
namespace {

constexpr std::string_view kNamePlace = "{name}";

std::vector<Route> join_route_tables() {
  std::vector<Route> routes = {{http::Method::kOther, "other", Route::Kind::kProbe, nullptr}};
  for (const std::span<const Route> table : {native_routes(), dialect_routes()}) {
    routes.insert(routes.end(), table.begin(), table.end());
  }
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

std::string_view name_in_path(const Route& route, std::string_view path) noexcept {
  return path.substr(route.path.find('{'), path.size() + kNamePlace.size() - route.path.size());
}

bool has_kserve_errors(std::string_view path) noexcept {
  return path == "/v2" || path.starts_with("/v2/");
}

}  // namespace tokserve

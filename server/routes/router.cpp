#include "server/routes/router.hpp"

#include <array>

#include "server/routes/handlers.hpp"

namespace tokserve {
namespace {

using enum http::Method;
using enum Route::Kind;

constexpr auto kRoutes = std::to_array<Route>({
    {kOther, "other", kProbe, nullptr},
    {kPost, "/tokenize", kWork, make_tokenize_handler},
    {kPost, "/detokenize", kWork, make_detokenize_handler},
    {kGet, "/health", kProbe, make_simple_handler<answer_health>},
    {kGet, "/ready", kProbe, make_simple_handler<answer_ready>},
    {kGet, "/metrics", kStatus, make_simple_handler<answer_metrics>},
    {kGet, "/models", kModels, make_simple_handler<answer_models>},
    {kGet, "/models/{name}", kModels, make_simple_handler<answer_model>},
});

bool matches(std::string_view pattern, std::string_view path) noexcept {
  constexpr std::string_view kRest = "{name}";
  if (!pattern.ends_with(kRest)) return path == pattern;
  pattern.remove_suffix(kRest.size());
  return path.starts_with(pattern);
}

}  // namespace

std::span<const Route> all_routes() noexcept { return kRoutes; }

std::size_t find_route(std::string_view path) noexcept {
  for (std::size_t index = kNoRoute + 1; index < kRoutes.size(); ++index) {
    if (matches(kRoutes[index].path, path)) return index;
  }
  return kNoRoute;
}

}  // namespace tokserve

#include <array>

#include "server/routes/handlers.hpp"
#include "server/routes/router.hpp"

namespace tokserve {

std::span<const Route> dialect_routes() noexcept {
  using enum http::Method;
  using enum Route::Kind;
  static constexpr auto kRoutes = std::to_array<Route>({
      {kPost, "/v1/tokenize", kWork, make_tokenize_handler},
      {kPost, "/v1/detokenize", kWork, make_detokenize_handler},
  });
  return kRoutes;
}

}  // namespace tokserve

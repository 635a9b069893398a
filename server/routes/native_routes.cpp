#include <array>

#include "server/routes/handlers.hpp"
#include "server/routes/router.hpp"

namespace tokserve {

std::span<const Route> native_routes() noexcept {
  using enum http::Method;
  using enum Route::Kind;
  static constexpr auto kRoutes = std::to_array<Route>({
      {kPost, "/tokenize", kWork, make_tokenize_handler},
      {kPost, "/detokenize", kWork, make_detokenize_handler},
      {kPost, "/count", kWork, make_count_handler},
      {kPost, "/chunk", kWork, make_chunk_handler},
      {kGet, "/health", kProbe, make_simple_handler<answer_health>},
      {kGet, "/ready", kProbe, make_simple_handler<answer_ready>},
      {kGet, "/metrics", kStatus, make_simple_handler<answer_metrics>},
      {kGet, "/models", kModels, make_simple_handler<answer_models>},
      {kGet, "/models/{name}", kModels, make_simple_handler<answer_model>},
      {kGet, "/", kProbe, make_simple_handler<answer_playground>},
      {kGet, "/playground/{name}", kProbe, make_simple_handler<answer_playground_file>},
      {kGet, "/openapi.json", kProbe, make_simple_handler<answer_openapi>},
  });
  return kRoutes;
}

}  // namespace tokserve

#include <array>

#include "server/dialects/dialect_handlers.hpp"
#include "server/routes/handlers.hpp"
#include "server/routes/router.hpp"

namespace tokserve {

std::span<const Route> dialect_routes() noexcept {
  using enum http::Method;
  using enum Route::Kind;
  static constexpr auto kRoutes = std::to_array<Route>({
      {kPost, "/v1/tokenize", kWork, make_tokenize_handler},
      {kPost, "/v1/detokenize", kWork, make_detokenize_handler},
      {kPost, "/v1/chat/completions/render", kWork, make_chat_render_handler},
      {kPost, "/v1/completions/render", kWork, make_completions_render_handler},
      {kGet, "/v1/models", kModels, make_simple_handler<answer_openai_models>},
      {kGet, "/tokenizer_info", kWork, make_tokenizer_info_handler},

      {kPost, "/apply-template", kWork, make_apply_template_handler},

      {kPost, "/decode", kWork, make_tei_decode_handler},
      {kGet, "/info", kModels, make_simple_handler<answer_tei_info>},

      {kGet, "/v2", kStatus, make_simple_handler<answer_kserve_server>},
      {kGet, "/v2/", kStatus, make_simple_handler<answer_kserve_server>},
      {kGet, "/v2/health/live", kProbe, make_simple_handler<answer_kserve_live>},
      {kGet, "/v2/health/ready", kProbe, make_simple_handler<answer_kserve_ready>},
      // A name may have slashes, so the routes with a suffix come first.
      {kPost, "/v2/models/{name}/infer", kWork, make_kserve_infer_handler},
      {kGet, "/v2/models/{name}/ready", kModels, make_simple_handler<answer_kserve_model_ready>},
      {kGet, "/v2/models/{name}", kModels, make_simple_handler<answer_kserve_model>},
  });
  return kRoutes;
}

}  // namespace tokserve

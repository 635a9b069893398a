#pragma once

#include <array>
#include <memory>

#include "server/api/route.hpp"

// Our own API: what the files of this folder give, and the paths that lead to it.
namespace tokserve::api {

[[nodiscard]] std::unique_ptr<Handler> make_tokenize_handler();
[[nodiscard]] std::unique_ptr<Handler> make_detokenize_handler();
[[nodiscard]] std::unique_ptr<Handler> make_detokenize_stream_handler();
[[nodiscard]] std::unique_ptr<Handler> make_count_handler();
[[nodiscard]] std::unique_ptr<Handler> make_chunk_handler();

void answer_tokens_to_text(Call& call);
void answer_health(Call& call);
void answer_ready(Call& call);
void answer_metrics(Call& call);
void answer_models(Call& call);
void answer_model(Call& call);
void answer_vocabulary(Call& call);
void answer_playground(Call& call);
void answer_playground_file(Call& call);
void answer_openapi(Call& call);

inline constexpr auto kNativeRoutes = [] {
  using enum http::Method;
  using enum Route::Kind;
  return std::to_array<Route>({
      {kPost, "/tokenize", kWork, make_tokenize_handler},
      {kPost, "/detokenize", kWork, make_detokenize_handler},
      {kPost, "/detokenize/stream", kWork, make_detokenize_stream_handler},
      {kPost, "/detokenize/tokens", kWork, make_simple_handler<answer_tokens_to_text>},
      {kPost, "/count", kWork, make_count_handler},
      {kPost, "/chunk", kWork, make_chunk_handler},
      {kGet, "/health", kProbe, make_simple_handler<answer_health>},
      {kGet, "/ready", kProbe, make_simple_handler<answer_ready>},
      {kGet, "/metrics", kStatus, make_simple_handler<answer_metrics>},
      {kGet, "/models", kModels, make_simple_handler<answer_models>},
      {kGet, "/models/{name}", kModels, make_simple_handler<answer_model>},
      {kGet, "/vocabulary", kWork, make_simple_handler<answer_vocabulary>},
      {kGet, "/", kProbe, make_simple_handler<answer_playground>},
      {kGet, "/playground/{name}", kProbe, make_simple_handler<answer_playground_file>},
      {kGet, "/openapi.json", kProbe, make_simple_handler<answer_openapi>},
  });
}();

}  // namespace tokserve::api

#pragma once

#include <array>
#include <memory>

#include "server/api/route.hpp"

// The routes of other servers: what the files of this folder give, and the paths that lead to it.
// Their forms of POST /tokenize are told apart in tokenize_dialects.cpp.
namespace tokserve::api {

class DecodedRows;
class EncodeAdapter;

// vLLM, SGLang and llama.cpp.
void answer_foreign_detokenize(Call& call, core::JsonValue body, DecodedRows& rows);

// vLLM and SGLang.
[[nodiscard]] std::unique_ptr<EncodeAdapter> make_vllm_tokenize();
[[nodiscard]] std::unique_ptr<Handler> make_chat_render_handler();
[[nodiscard]] std::unique_ptr<Handler> make_completions_render_handler();
[[nodiscard]] std::unique_ptr<Handler> make_messages_render_handler();
[[nodiscard]] std::unique_ptr<Handler> make_responses_render_handler();
void answer_tokenizer_info(Call& call);
void answer_openai_models(Call& call);
void answer_openai_model(Call& call);

// Anthropic and OpenAI.
[[nodiscard]] std::unique_ptr<Handler> make_messages_count_handler();
[[nodiscard]] std::unique_ptr<Handler> make_responses_count_handler();

// llama.cpp.
[[nodiscard]] std::unique_ptr<EncodeAdapter> make_llama_tokenize();
[[nodiscard]] std::unique_ptr<Handler> make_apply_template_handler();

// Text Embeddings Inference.
[[nodiscard]] std::unique_ptr<EncodeAdapter> make_tei_tokenize();
[[nodiscard]] std::unique_ptr<Handler> make_tei_decode_handler();
void answer_tei_info(Call& call);

// KServe v2.
[[nodiscard]] std::unique_ptr<Handler> make_kserve_infer_handler();
void answer_kserve_server(Call& call);
void answer_kserve_live(Call& call);
void answer_kserve_ready(Call& call);
void answer_kserve_model(Call& call);
void answer_kserve_model_ready(Call& call);

inline constexpr auto kDialectRoutes = [] {
  using enum http::Method;
  using enum Route::Kind;
  return std::to_array<Route>({
      {kPost, "/v1/chat/completions/render", kWork, make_chat_render_handler},
      {kPost, "/v1/completions/render", kWork, make_completions_render_handler},
      {kPost, "/v1/messages/render", kWork, make_messages_render_handler},
      {kPost, "/v1/responses/render", kWork, make_responses_render_handler},
      {kGet, "/v1/models", kModels, make_simple_handler<answer_openai_models>},
      {kGet, "/v1/models/{name}", kModels, make_simple_handler<answer_openai_model>},
      {kGet, "/tokenizer_info", kWork, make_simple_handler<answer_tokenizer_info>},

      {kPost, "/v1/messages/count_tokens", kWork, make_messages_count_handler},
      {kPost, "/v1/responses/input_tokens", kWork, make_responses_count_handler},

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
}();

}  // namespace tokserve::api

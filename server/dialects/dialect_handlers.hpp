#pragma once

#include <memory>

#include "server/routes/route.hpp"

// What the files of this folder give to the table in dialect_routes.cpp, and to the one in
// tokenize_dialects.cpp.
namespace tokserve {

class EncodeAdapter;

// vLLM and SGLang.
[[nodiscard]] std::unique_ptr<EncodeAdapter> make_vllm_tokenize();
[[nodiscard]] std::unique_ptr<Handler> make_chat_render_handler();
[[nodiscard]] std::unique_ptr<Handler> make_completions_render_handler();
[[nodiscard]] std::unique_ptr<Handler> make_tokenizer_info_handler();
void answer_openai_models(Call& call);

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

}  // namespace tokserve

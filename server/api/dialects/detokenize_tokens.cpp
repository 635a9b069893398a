// POST /detokenize with `tokens`. Three servers take that body. Each reads another key of the
// answer, so each key can keep its own server's habits.
#include "server/api/decoded_rows.hpp"
#include "server/api/dialects/dialect_routes.hpp"
#include "server/api/dialects/foreign_request.hpp"

namespace tokserve::api {

void answer_foreign_detokenize(Call& call, core::JsonValue body, DecodedRows& rows) {
  const bool others_skip = read_flag(body, "skip_special_tokens", false);
  const bool sglang_skips = read_flag(body, "skip_special_tokens", true);
  rows.read(call, model_of_body(call, body), body, "tokens", DecodedRows::Unknown::kDropped);

  AnswerStream out(call);
  out.text(R"({"prompt":)");  // vLLM.
  rows.write_texts(out, others_skip);
  out.text(R"(,"content":)");  // llama.cpp.
  rows.write_joined_pieces(out, others_skip);
  out.text(R"(,"text":)");  // SGLang.
  rows.write_texts(out, sglang_skips);
  out.text("}");
}

}  // namespace tokserve::api

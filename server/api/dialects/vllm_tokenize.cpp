// POST /tokenize with `prompt` or `messages`, as vLLM and SGLang have it.
#include <cstddef>

#include "base/json_writer.hpp"
#include "server/api/answer_stream.hpp"
#include "server/api/dialects/dialect_routes.hpp"
#include "server/api/dialects/encode_adapter.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "server/api/dialects/openai_chat.hpp"
#include "server/api/dialects/prompt_fields.hpp"

namespace tokserve::api {
namespace {

class VllmTokenize final : public EncodeAdapter {
  void read(Call& call, core::JsonValue body, core::EncodeRequest& request) override {
    if (body.member("messages")) {
      // vLLM ignores the fields that only SGLang reads here, so its clients send none.
      read_openai_chat(call, body, request, ChatRules::kSglang);
    } else {
      begin_foreign_request(model_of_body(call, body), request);
      refuse_prompt_fields_besides(body, "prompt");
      request.options.add_special_tokens = read_flag(body, "add_special_tokens", true);
      read_texts(call, body, "prompt", request);
    }
    request.options.return_tokens = read_flag(body, "return_token_strs", false);
  }

  void write(Call& /*call*/, AnswerStream& out) override {
    out.text(R"({"count":)");
    write_rows(out, [&](RowView view) { out.number(view.end); });
    out.text(R"(,"max_model_len":)");
    out.number(vllm_max_model_len(*request().model));
    out.text(R"(,"tokens":)");
    write_rows(out, [&](RowView view) { out.id_list(view); });
    out.text(R"(,"token_strs":)");
    if (request().options.return_tokens == true) {
      write_rows(out, [&](RowView view) { write_spellings(out, view); });
    } else {
      out.text("null");
    }
    out.text("}");
  }

  // The value of a lone text, or a list with one for each.
  void write_rows(AnswerStream& out, const auto& write_row) const {
    if (!request().is_batch) return write_row(RowView(result(), 0));
    out.text("[");
    for (std::size_t row = 0; row < result().rows().size(); ++row) {
      write_row(RowView(result(), row));
      out.text(",");
      out.wrote(1);
    }
    out.close_list();
  }

  static void write_spellings(AnswerStream& out, RowView view) {
    const auto write_run = [&](const tokenizers::Run& run) {
      for (std::size_t i = 0; i < run.size; ++i) {
        append_json_string(out.bytes(), core::columns::token(*view.batch, run, i));
        out.text(",");
      }
    };
    out.text("[");
    out.for_each_run(view, write_run);
    out.close_list();
  }
};

}  // namespace

std::unique_ptr<EncodeAdapter> make_vllm_tokenize() { return std::make_unique<VllmTokenize>(); }

}  // namespace tokserve::api

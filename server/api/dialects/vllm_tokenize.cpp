// POST /tokenize with `prompt` or `messages`, as vLLM and SGLang have it.
#include <cstddef>

#include "base/json_writer.hpp"
#include "server/api/dialects/dialect_routes.hpp"
#include "server/api/dialects/encode_adapter.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "server/api/dialects/openai_chat.hpp"
#include "server/api/dialects/prompt_fields.hpp"
#include "server/api/dialects/row_steps.hpp"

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

  AnswerSteps write(http::Response& response) override {
    Output& out = response.body;
    append(out, R"({"count":)");
    co_yield write_rows(out, write_count);
    append(out, R"(,"max_model_len":)");
    append_number(out, vllm_max_model_len(*request().model));
    append(out, R"(,"tokens":)");
    co_yield write_rows(out, write_id_list);
    append(out, R"(,"token_strs":)");
    if (request().options.return_tokens == true) {
      co_yield write_rows(out, write_spellings);
    } else {
      append(out, "null");
    }
    out.push_back('}');
  }

  using WriteRow = AnswerSteps (*)(Output&, RowView);

  // The value of a lone text, or a list with one for each.
  AnswerSteps write_rows(Output& out, WriteRow write_row) const {
    return request().is_batch ? write_batch(out, write_row) : write_row(out, {result(), 0});
  }

  AnswerSteps write_batch(Output& out, WriteRow write_row) const {
    out.push_back('[');
    for (std::size_t row = 0; row < result().rows().size(); ++row) {
      co_yield write_row(out, RowView(result(), row));
      out.push_back(',');
    }
    close_list(out);
  }

  static AnswerSteps write_count(Output& out, RowView view) {
    append_number(out, view.end);
    co_return;
  }

  static AnswerSteps write_spellings(Output& out, RowView view) {
    const auto write_run = [&](const tokenizers::Run& run) {
      for (std::size_t i = 0; i < run.size; ++i) {
        append_json_string(out, core::columns::token(*view.batch, run, i));
        out.push_back(',');
      }
    };
    out.push_back('[');
    co_yield write_runs(view, write_run);
    close_list(out);
  }
};

}  // namespace

std::unique_ptr<EncodeAdapter> make_vllm_tokenize() { return std::make_unique<VllmTokenize>(); }

}  // namespace tokserve::api

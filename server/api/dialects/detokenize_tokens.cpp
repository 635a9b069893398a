// POST /detokenize with `tokens`. Three servers take that body. Each reads another key of the
// answer, so each key can keep its own server's habits.
#include <memory>
#include <utility>

#include "server/api/dialects/decode_adapter.hpp"
#include "server/api/dialects/foreign_request.hpp"

namespace tokserve::api {
namespace {

class ForeignDetokenize final : public DecodeAdapter {
  void read(Call& call, core::JsonValue body) override {
    others_skip_ = read_flag(body, "skip_special_tokens", false);
    sglang_skips_ = read_flag(body, "skip_special_tokens", true);
    read_ids(call, body, "tokens");
  }

  AnswerSteps write(Output& out) override {
    append(out, R"({"prompt":)");  // vLLM.
    co_yield write_value(out, write_decoded(out, others_skip_));
    append(out, R"(,"content":)");  // llama.cpp.
    co_yield write_value(out, write_joined_pieces(out, others_skip_));
    append(out, R"(,"text":)");  // SGLang.
    co_yield write_value(out, write_decoded(out, sglang_skips_));
    out.push_back('}');
  }

  AnswerSteps write_value(Output& out, AnswerSteps strings) const {
    if (is_batch()) out.push_back('[');
    co_yield std::move(strings);
    out.pop_back();  // There is always a row, and this is its comma.
    if (is_batch()) out.push_back(']');
  }

  bool others_skip_ = false;
  bool sglang_skips_ = true;
};

}  // namespace

std::unique_ptr<DecodeAdapter> make_foreign_detokenize() {
  return std::make_unique<ForeignDetokenize>();
}

}  // namespace tokserve::api

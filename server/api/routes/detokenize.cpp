#include <array>
#include <memory>
#include <string_view>

#include "core/json/fields.hpp"
#include "server/api/call.hpp"
#include "server/api/decoded_rows.hpp"
#include "server/api/dialects/dialect_routes.hpp"
#include "server/api/routes/native_routes.hpp"

namespace tokserve::api {
namespace {

constexpr auto kDetokenizeFields =
    std::to_array<std::string_view>({"model", "input_ids", "skip_special_tokens", "return_tokens"});

class DetokenizeHandler final : public Handler {
  void answer(Call& call) override {
    const core::JsonValue body = call.parse_body();
    if (!body.member("input_ids") && body.member("tokens")) {
      return answer_foreign_detokenize(call, body, rows_);
    }
    core::check_fields_are_known(body, kDetokenizeFields);
    const core::Model& model = call.models().find(core::read_optional_string("model", body));
    call.answer_for(model);
    const bool skips_special_tokens = core::is_switched_on("skip_special_tokens", body);
    const bool returns_tokens = core::is_switched_on("return_tokens", body);
    rows_.read(call, model, body, "input_ids", DecodedRows::Unknown::kRefused);

    AnswerStream out(call);
    out.text("{");
    if (returns_tokens) {
      out.text(R"("tokens":)");
      rows_.write_tokens(out);
      out.text(",");
    }
    out.text(R"("text":)");
    rows_.write_texts(out, skips_special_tokens);
    out.text("}");
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept override {
    return rows_.allocated_bytes();
  }

  DecodedRows rows_;
};

}  // namespace

std::unique_ptr<Handler> make_detokenize_handler() { return std::make_unique<DetokenizeHandler>(); }

}  // namespace tokserve::api

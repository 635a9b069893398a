#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/string_list.hpp"
#include "core/json/fields.hpp"
#include "core/json/id_rows.hpp"
#include "server/api/answer_stream.hpp"
#include "server/api/call.hpp"
#include "server/api/routes/native_routes.hpp"

namespace tokserve::api {
namespace {

constexpr auto kTokensToTextFields = std::to_array<std::string_view>({"model", "tokens"});

// Checks the list, and gets the memory and the thread to decode it.
StringList read_token_strings(Call& call, core::JsonValue body) {
  const std::optional<core::JsonValue> list = body.member("tokens");
  if (!list) throw InputError(ErrorCause::kMissingField, "tokens is required", "tokens");
  if (!list->is_list()) core::refuse_value("tokens", "a list of strings", *list);
  std::size_t count = 0;
  std::size_t bytes = 0;
  list->for_each_element([&](core::JsonValue value) {
    const std::optional<std::string_view> token = value.string();
    if (!token) core::refuse_value(core::indexed("tokens", count), "a string", value);
    ++count;
    bytes += token->size();
  });
  call.reserve(core::decoding_bytes(count, bytes));
  call.move_to_worker_for(count + bytes);

  StringList tokens;
  list->for_each_element(
      [&](core::JsonValue value) { tokens.push_back(value.string().value_or("")); });
  return tokens;
}

}  // namespace

void answer_tokens_to_text(Call& call) {
  const core::JsonValue body = call.parse_body();
  core::check_fields_are_known(body, kTokensToTextFields);
  const core::Model& model = call.models().find(core::read_optional_string("model", body));
  call.answer_for(model);
  const std::string text = model.tokenizer().decode_tokens(read_token_strings(call, body));

  AnswerStream out(call);
  out.text(R"({"text":)");
  out.string(text);
  out.text("}");
}

}  // namespace tokserve::api

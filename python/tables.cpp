#include "python/tables.hpp"

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "core/arrow/abi.hpp"
#include "core/arrow/encode_table.hpp"
#include "python/arguments.hpp"
#include "python/call.hpp"
#include "python/capsules.hpp"
#include "python/conversations.hpp"
#include "python/strings.hpp"
#include "python/template_values.hpp"
#include "tokenizers/batch/end_token.hpp"

namespace tokserve::python {
namespace {

std::optional<tokenizers::EndToken> read_end_token(const Engine& engine, nb::handle appends,
                                                   nb::handle given, bool add_special_tokens) {
  if (!read_boolean(appends, "append_eos")) {
    if (!given.is_none()) throw InputError("eos_token needs append_eos", "eos_token");
    return std::nullopt;
  }
  const std::optional<std::string> token = given.is_none()
                                               ? tokenizers::own_end_token(engine.tokenizer())
                                               : read_string(given, "eos_token");
  const auto id = token ? engine.tokenizer().token_to_id(*token) : std::nullopt;
  if (!id) {
    throw InputError(given.is_none() ? "the model has no end token for append_eos; set eos_token "
                                       "to a token of its vocabulary"
                                     : "eos_token is not a token of the model's vocabulary",
                     "eos_token");
  }
  return tokenizers::EndToken(engine.tokenizer(), *id, add_special_tokens);
}

}  // namespace

nb::capsule encode_arrow(const Engine& engine, const nb::capsule& stream, const nb::dict& options,
                         bool return_errors, nb::handle append_eos, nb::handle eos_token,
                         nb::handle tools, nb::handle documents, nb::handle variables,
                         nb::handle add_generation_prompt, nb::handle continue_final_message) {
  core::TableRequest request;
  request.model = engine.model.get();
  request.options = read_options(options, engine.model->defaults());
  request.plan = core::plan_encoding(request.options, *engine.model, kNoLimits);
  const std::optional<tokenizers::EndToken> end_token =
      read_end_token(engine, append_eos, eos_token, request.plan.options.add_special_tokens);
  if (end_token) request.plan.options.end_token = &*end_token;
  request.returns_errors = return_errors;
  chat::Arena arena;
  TemplateValues values(arena);
  request.shared = read_shared_fields(values, tools, documents, variables, add_generation_prompt,
                                      continue_final_message);

  // These outlive the call's helpers, and are released with the interpreter lock held.
  core::Owned<ArrowArrayStream> input = take_stream(stream);
  const core::ArrowType type = core::ArrowType::of(*core::schema_of(*input));
  std::deque<core::Owned<ArrowArray>> arrays;
  request.type = &type;
  while (core::Owned<ArrowArray> array = core::next_of(*input)) {
    request.batches.emplace_back(type, *arrays.emplace_back(std::move(array)));
  }

  std::vector<core::ArrowData> batches;
  Call call(engine);
  call.run_unlocked(SIZE_MAX, [&] { batches = core::encode_table(std::move(request), call); });
  return capsule_of(core::stream_of(std::move(batches)));
}

}  // namespace tokserve::python

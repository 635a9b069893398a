#include "server/api/dialects/render_fields.hpp"

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "base/utf8.hpp"
#include "core/json/fields.hpp"
#include "core/json/value_writer.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "server/api/dialects/sampling_params.hpp"
#include "tokenizers/encoding/pipeline.hpp"

namespace tokserve::api {
namespace {

std::size_t room_for_prompt(core::JsonValue body, const core::Model& model,
                            std::initializer_list<const char*> output_fields) {
  const std::size_t length = vllm_max_model_len(model);
  for (const std::string field : output_fields) {
    const std::optional<core::JsonValue> value = body.member(field);
    if (!value) continue;
    const std::size_t output = core::read_whole_number(field, *value);
    if (output <= length) return length - output;
    throw InputError(ErrorCause::kTooLong,
                     field + " is more than the model's length of " + std::to_string(length),
                     field);
  }
  return length;
}

void append_flag(Output& out, bool flag) { append(out, flag ? "true" : "false"); }

void append_stream_options(std::optional<core::JsonValue> options, Output& out) {
  if (!options) return append(out, "null");
  if (!options->is_object()) core::refuse_value("stream_options", "an object", *options);
  out.push_back('{');
  for (const std::string_view name : {"include_usage", "continuous_usage_stats"}) {
    const std::optional<core::JsonValue> value = options->member(name);
    if (!value) continue;
    if (out.back() != '{') out.push_back(',');
    append_json_string(out, name);
    out.push_back(':');
    append_flag(out, core::read_boolean(name, *value));
  }
  out.push_back('}');
}

void append_cache_salt(core::JsonValue body, Output& out) {
  if (!body.member("cache_salt")) return append(out, "null");
  append_json_string(out, core::read_cache_salt(body));
}

void append_model_and_stream(core::JsonValue body, const core::Model& model, Output& out) {
  append(out, R"(,"model":)");
  const std::string_view named = core::read_optional_string("model", body).value_or("");
  append_json_string(out, utf8::repair(named.empty() ? std::string_view(model.name()) : named));
  append(out, R"(,"stream":)");
  append_flag(out, read_flag(body, "stream", false));
}

void append_priority(std::optional<core::JsonValue> priority, Output& out) {
  if (priority && !priority->integer()) core::refuse_value("priority", "an integer", *priority);
  append(out, R"(,"priority":)");
  append(out, std::to_string(priority ? *priority->integer() : 0));
}

void append_transfer_params(core::JsonValue body, chat::Arena& arena, Output& out) {
  for (const std::string_view name : {"kv_transfer_params", "ec_transfer_params"}) {
    const std::optional<core::JsonValue> value = core::read_optional_object(name, body);
    if (!value) continue;
    out.push_back(',');
    append_json_string(out, name);
    out.push_back(':');
    core::append_json_value(out, name, value->to_chat_value(arena));
  }
}

void append_given_cache_salt(core::JsonValue body, Output& out) {
  if (!body.member("cache_salt")) return;
  append(out, R"(,"cache_salt":)");
  append_cache_salt(body, out);
}

// The engine's parser needs to know whether the model was told to think.
void append_parser_kwargs(const chat::Conversation& conversation, Output& out) {
  if (conversation.variables.entries().empty()) return;
  append(out, R"(,"reasoning_parser_kwargs":{"chat_template_kwargs":)");
  core::append_json_value(out, "chat_template_kwargs", conversation.variables);
  out.push_back('}');
}

}  // namespace

PromptCut read_prompt_cut(core::JsonValue body, core::EncodeRequest& request) {
  const std::optional<std::string_view> side = core::read_optional_string("truncation_side", body);
  if (side && side != "left" && side != "right") {
    throw InputError(R"(truncation_side must be "left" or "right")", "truncation_side");
  }
  const std::optional<core::JsonValue> limit = body.member("truncate_prompt_tokens");
  if (!limit) return {};
  const std::optional<std::size_t> most =
      limit->integer() == -1
          ? room_for_prompt(body, *request.model, {"max_completion_tokens", "max_tokens"})
          : limit->whole_number();
  if (!most)
    core::refuse_value("truncate_prompt_tokens", "-1 or a whole number of 0 or more", *limit);

  // vLLM has the tokenizer truncate, which spares the special tokens, unless a side is named.
  // Where they alone would not fit, the cut falls on them too.
  const tokenizers::Layout& layout = request.model->tokenizer().pipeline().post_processor.layout(
      false, request.options.add_special_tokens == true);
  if (!side && *most > 0 && *most >= layout.special_count) {
    request.options.truncation = tokenizers::Truncation::Strategy::kLongestFirst;
    request.options.truncation_side = tokenizers::Side::kLeft;
    request.options.max_length = most;
  }
  return {*most, side == "right" ? tokenizers::Side::kRight : tokenizers::Side::kLeft};
}

PromptCut read_responses_cut(core::JsonValue body, const core::Model& model) {
  const std::optional<std::string_view> mode = core::read_optional_string("truncation", body);
  if (mode == "auto") {
    const std::size_t room = room_for_prompt(body, model, {"max_output_tokens"});
    if (room > 0) return {room};
    throw InputError(ErrorCause::kTooLong, "max_output_tokens leaves no room for the input",
                     "max_output_tokens");
  }
  if (!mode || mode == "disabled") return {};
  throw InputError("truncation must be auto or disabled", "truncation");
}

void append_echoed_fields(core::JsonValue body, core::EncodeRequest& request, Output& out) {
  append(out, R"("features":null,"sampling_params":)");
  append_sampling_params(body, request, out);
  append_model_and_stream(body, *request.model, out);
  append(out, R"(,"stream_options":)");
  append_stream_options(body.member("stream_options"), out);
  append(out, R"(,"cache_salt":)");
  append_cache_salt(body, out);
  append_priority(body.member("priority"), out);
  if (const auto value = body.member("return_token_ids")) {
    append(out, R"(,"return_token_ids":)");
    append_flag(out, core::read_boolean("return_token_ids", *value));
  }
  append_transfer_params(body, request.arena, out);
}

void append_messages_fields(core::JsonValue body, core::EncodeRequest& request, Output& out) {
  append(out, R"("sampling_params":)");
  append_messages_sampling(body, request, out);
  append_model_and_stream(body, *request.model, out);
  if (read_flag(body, "stream", false)) {  // Anthropic's events carry the usage.
    append(out, R"(,"stream_options":{"include_usage":true,"continuous_usage_stats":true})");
  }
  append_given_cache_salt(body, out);
  append_priority(std::nullopt, out);
  append_transfer_params(body, request.arena, out);
  append_parser_kwargs(*request.conversation, out);
}

void append_responses_fields(core::JsonValue body, core::EncodeRequest& request, Output& out) {
  append(out, R"("sampling_params":)");
  append_responses_sampling(body, request, out);
  append_model_and_stream(body, *request.model, out);
  append_given_cache_salt(body, out);
  append_priority(body.member("priority"), out);
  append_transfer_params(body, request.arena, out);
  append_parser_kwargs(*request.conversation, out);
}

}  // namespace tokserve::api

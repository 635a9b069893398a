#include "server/api/dialects/foreign_request.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "base/errors.hpp"
#include "core/json/fields.hpp"

namespace tokserve::api {
namespace {

core::Model& find_foreign_model(Call& call, std::string_view name) {
  const core::ModelSet& models = call.models();
  // SGLang's clients send this word when they have no name.
  const bool is_placeholder = name == "default" && models.try_find(name) == nullptr;
  return call.note_model(
      models.find(name.empty() || is_placeholder ? std::nullopt : std::optional(name)));
}

// `derived` is what the other server makes of the model's files, if they say enough.
std::size_t reported_length(const core::Model& model, std::optional<std::size_t> derived) noexcept {
  constexpr std::size_t kLargest = std::numeric_limits<std::int32_t>::max();
  if (model.has_own_max_length() || !derived) derived = model.max_length();
  return std::min(derived.value_or(kLargest), kLargest);
}

}  // namespace

core::Model& model_of_body(Call& call, core::JsonValue body) {
  return find_foreign_model(call, core::read_optional_string("model", body).value_or(""));
}

core::Model& model_of_query(Call& call) {
  return find_foreign_model(call, call.request().query_value("model").value_or(""));
}

std::size_t vllm_max_model_len(const core::Model& model) noexcept {
  const tokenizers::ModelConfig& config = model.tokenizer().config();
  std::optional<std::size_t> length = config.architecture.context_length;
  if (length && config.architecture.has_absolute_positions) {
    length = std::min(*length, config.model_max_length.value_or(*length));
  }
  return reported_length(model, config.max_seq_length ? config.max_seq_length : length);
}

std::size_t tei_max_input_length(const core::Model& model) noexcept {
  const tokenizers::ModelConfig& config = model.tokenizer().config();
  return reported_length(
      model, config.max_seq_length ? config.max_seq_length : config.architecture.input_positions);
}

void begin_foreign_request(core::Model& model, core::EncodeRequest& request) {
  request.model = &model;
  request.options = {};
  // These say how the model reads text, whoever asks.
  request.options.split_special_tokens = model.defaults().split_special_tokens;
  request.options.parse_control_tokens = model.defaults().parse_control_tokens;
  request.options.add_prefix_space = model.defaults().add_prefix_space;
  request.input.texts.clear();
  request.input.samples.clear();
  request.input.pre_split = false;
  request.is_batch = false;
  request.conversation.reset();
  request.return_text = false;
}

void add_text(core::EncodeRequest& request, std::string_view text) {
  tokenizers::BatchInput& input = request.input;
  input.samples.push_back({{static_cast<std::uint32_t>(input.texts.size()), 1}, std::nullopt});
  input.texts.push_back(text);
}

void read_texts(const Call& call, core::JsonValue body, std::string_view field,
                core::EncodeRequest& request) {
  const core::JsonValue texts = read_required(body, field);
  if (const auto text = texts.string()) return add_text(request, *text);
  if (!texts.is_list()) core::refuse_value(field, "a string or a list of strings", texts);
  request.is_batch = true;
  core::check_batch_size(field, texts, call.settings().limits.max_batch);
  texts.for_each_element([&](core::JsonValue row) {
    const std::optional<std::string_view> text = row.string();
    if (!text)
      core::refuse_value(core::indexed(field, request.input.texts.size()), "a string", row);
    add_text(request, *text);
  });
}

core::JsonValue read_required(core::JsonValue object, std::string_view field) {
  if (const auto value = object.member(field)) return *value;
  throw InputError(ErrorCause::kMissingField, std::string(field) + " is required",
                   std::string(field));
}

bool read_flag(core::JsonValue object, std::string_view field, bool fallback) {
  const std::optional<core::JsonValue> value = object.member(field);
  return value ? core::read_boolean(field, *value) : fallback;
}

tokenizers::TokenId read_listed_id(std::string_view field, std::size_t index,
                                   core::JsonValue value) {
  const auto number = value.whole_number();
  if (!number || *number > std::numeric_limits<tokenizers::TokenId>::max()) {
    core::refuse_value(core::indexed(field, index), "a token id", value);
  }
  return static_cast<tokenizers::TokenId>(*number);
}

}  // namespace tokserve::api

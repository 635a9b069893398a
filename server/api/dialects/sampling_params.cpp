#include "server/api/dialects/sampling_params.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "core/json/fields.hpp"
#include "core/json/value_writer.hpp"
#include "server/api/dialects/body_field.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "server/api/dialects/structured_outputs.hpp"

namespace tokserve::api {
namespace {

using chat::Value;

struct NumberParam {
  std::string_view name;
  double least;
  double most;
  std::string_view expected;
};

constexpr double kJustAboveZero = std::numeric_limits<double>::min();
constexpr auto kNumberParams = std::to_array<NumberParam>({
    {"temperature", 0, 2, "a number from 0 to 2"},
    {"top_p", kJustAboveZero, 1, "a number above 0, and at most 1"},
    {"min_p", 0, 1, "a number from 0 to 1"},
    {"presence_penalty", -2, 2, "a number from -2 to 2"},
    {"frequency_penalty", -2, 2, "a number from -2 to 2"},
    {"repetition_penalty", kJustAboveZero, std::numeric_limits<double>::max(), "a number above 0"},
});

struct IntegerParam {
  std::string_view name;
  std::int64_t least;
};

constexpr auto kIntegerParams = std::to_array<IntegerParam>({
    {"n", 1},
    {"seed", std::numeric_limits<std::int64_t>::min()},
    {"min_tokens", 0},
    {"thinking_token_budget", -1},
    {"stream_interval", 1},
    {"routed_experts_prompt_start", 0},
});

constexpr auto kFlagParams =
    std::to_array<std::string_view>({"skip_special_tokens", "spaces_between_special_tokens",
                                     "include_stop_str_in_output", "watermarking"});

// Of the three tables above and `top_k`, vLLM reads only these in the other two APIs.
constexpr auto kMessagesScalars = std::to_array<std::string_view>(
    {"temperature", "top_p", "top_k", "min_tokens", "watermarking"});
constexpr auto kResponsesScalars = std::to_array<std::string_view>(
    {"temperature", "top_p", "top_k", "min_p", "presence_penalty", "frequency_penalty",
     "repetition_penalty", "seed", "min_tokens", "thinking_token_budget", "skip_special_tokens",
     "include_stop_str_in_output", "watermarking"});

constexpr std::int64_t kCompletionTokens = 16;  // OpenAI's default.

// Writes members, each followed by a comma.
class SamplingWriter {
 public:
  SamplingWriter(core::JsonValue body, core::EncodeRequest& request, Output& out)
      : body_(body), arena_(request.arena), out_(out), is_chat_(request.conversation.has_value()) {}

  void add_max_tokens() {
    // Only the prompt's log probabilities may be wanted, but an engine needs a token to make.
    const std::int64_t least = echoes() && !is_chat_ ? 0 : 1;
    std::optional<std::int64_t> most = integer("max_tokens", least);
    if (const auto newer = integer("max_completion_tokens", least)) most = newer;
    if (!most && !is_chat_) most = kCompletionTokens;
    if (most) add_integer("max_tokens", std::max<std::int64_t>(*most, 1));
  }

  std::optional<std::int64_t> add_max_tokens_from(std::string_view field) {
    const std::optional<std::int64_t> most = integer(field, 1);
    add_integer("max_tokens", most);
    return most;
  }

  // All of them, unless `only` names some.
  void add_scalars(std::span<const std::string_view> only = {}) {
    const auto is_read = [only](std::string_view name) {
      return only.empty() || std::ranges::find(only, name) != only.end();
    };
    for (const auto& [name, least, most, expected] : kNumberParams) {
      const std::optional<core::JsonValue> value = body_.member(name);
      if (!value || !is_read(name)) continue;
      const std::optional<double> number = value->number();
      if (!number || *number < least || *number > most) core::refuse_value(name, expected, *value);
      add(name, Value::real(*number));
    }
    // -1 is the older way to turn it off.
    if (const auto top_k = integer("top_k", -1)) add_integer("top_k", *top_k == -1 ? 0 : *top_k);
    for (const auto& [name, least] : kIntegerParams) {
      if (is_read(name)) add_integer(name, integer(name, least));
    }
    for (const std::string_view name : kFlagParams) {
      if (const auto value = body_.member(name); value && is_read(name)) {
        add(name, Value::boolean(core::read_boolean(name, *value)));
      }
    }
  }

  // A chat asks with a switch and a count, and a completion with the count alone.
  void add_logprobs() {
    std::optional<std::int64_t> count = integer(is_chat_ ? "top_logprobs" : "logprobs", -1);
    const bool is_asked = is_chat_ ? read_flag(body_, "logprobs", false) : count.has_value();
    if (!is_asked && count.value_or(0) != 0) {
      throw InputError("top_logprobs needs logprobs to be true", "top_logprobs");
    }
    if (is_chat_) count = count.value_or(0);
    const std::optional<core::JsonValue> chosen = body_.member("logprob_token_ids");
    if (is_asked && (!chosen || chosen->size() == 0U)) add_integer("logprobs", count);
    const std::optional<std::int64_t> of_prompt = integer("prompt_logprobs", -1);
    const bool streams = read_flag(body_, "stream", false);
    if (streams && of_prompt.value_or(0) != 0) {
      throw InputError("prompt_logprobs cannot go with stream", "prompt_logprobs");
    }
    add_integer("prompt_logprobs", !of_prompt && echoes() && !streams ? count : of_prompt);
  }

  void add_id_list(std::string_view name) {
    const std::optional<core::JsonValue> ids = body_.member(name);
    if (!ids) return;
    if (!ids->is_list()) core::refuse_value(name, "a list of ids", *ids);
    std::size_t index = 0;
    ids->for_each_element([&](core::JsonValue id) { (void)read_listed_id(name, index++, id); });
    if (index > 0) add(name, ids->to_chat_value(arena_));
  }

  // A lone string is a list of one.
  void add_string_list(std::string_view name, std::string_view from) {
    const std::optional<core::JsonValue> given = body_.member(from);
    if (!given) return;
    const Value value = given->to_chat_value(arena_);
    const Value list = value.is_list() ? value : Value::list({&value, 1});
    const auto is_text = [](Value item) { return item.is_string() && !item.text().empty(); };
    if (!std::ranges::all_of(list.items(), is_text)) {
      const std::string field(from);
      throw InputError(field + " must hold only strings, and no empty one", field);
    }
    if (!list.items().empty()) add(name, list);
  }

  void add_object(std::string_view name) {
    if (const auto object = core::read_optional_object(name, body_)) {
      add(name, object->to_chat_value(arena_));
    }
  }

  void add(std::string_view name, Value value) {
    if (value.is_none()) return;
    append_json_string(out_, name);
    out_.push_back(':');
    core::append_json_value(out_, name, value);
    out_.push_back(',');
  }

 private:
  [[nodiscard]] bool echoes() const { return read_flag(body_, "echo", false); }

  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name,
                                                    std::int64_t least) const {
    const std::optional<core::JsonValue> value = body_.member(name);
    if (!value) return std::nullopt;
    std::optional<std::int64_t> number = value->integer();
    // As pydantic does, it takes 16.0 for 16.
    if (const auto real = value->number();
        !number && real && std::abs(*real) < 0x1p53 && std::trunc(*real) == *real) {
      number = static_cast<std::int64_t>(*real);
    }
    if (number && *number >= least) return number;
    core::refuse_value(name, "an integer of " + std::to_string(least) + " or more", *value);
  }

  void add_integer(std::string_view name, std::optional<std::int64_t> number) {
    if (number) add(name, Value::integer(*number));
  }

  core::JsonValue body_;
  chat::Arena& arena_;
  Output& out_;
  bool is_chat_;
};

Value read_thinking_budget(const BodyField& body, std::optional<std::int64_t> max_tokens) {
  constexpr std::int64_t kLeastBudget = 1024;
  const std::optional<BodyField> thinking = body.member("thinking");
  if (!thinking || thinking->required_string("type") != "enabled") return Value::none();
  const BodyField budget = thinking->required("budget_tokens");
  const std::int64_t tokens = budget.value().integer().value_or(0);
  if (tokens < kLeastBudget || (max_tokens && tokens >= *max_tokens)) {
    budget.refuse_value("an integer of 1024 or more, and less than max_tokens");
  }
  return Value::integer(tokens);
}

void close_sampling_params(bool ignores_eos, Output& out) {
  append(out, ignores_eos ? R"("ignore_eos":true})" : R"("ignore_eos":false})");
}

}  // namespace

void append_sampling_params(core::JsonValue body, core::EncodeRequest& request, Output& out) {
  if (read_flag(body, "use_beam_search", false)) {
    throw InputError("use_beam_search cannot be rendered, as sampling_params cannot ask for it",
                     "use_beam_search");
  }
  out.push_back('{');
  SamplingWriter writer(body, request, out);
  writer.add_max_tokens();
  writer.add_scalars();
  writer.add_logprobs();
  for (const std::string_view name : {"stop", "bad_words"}) writer.add_string_list(name, name);
  for (const std::string_view name : {"stop_token_ids", "allowed_token_ids", "logprob_token_ids"}) {
    writer.add_id_list(name);
  }
  for (const std::string_view name : {"logit_bias", "repetition_detection", "vllm_xargs"}) {
    writer.add_object(name);
  }
  writer.add("structured_outputs", read_structured_outputs(body, request));
  close_sampling_params(read_flag(body, "ignore_eos", false), out);
}

void append_messages_sampling(core::JsonValue body, core::EncodeRequest& request, Output& out) {
  const BodyField root(body);
  if (const auto heat = root.member("temperature"); heat && heat->value().number() > 1.0) {
    heat->refuse_value("a number from 0 to 1");
  }
  out.push_back('{');
  SamplingWriter writer(body, request, out);
  const std::optional<std::int64_t> max_tokens = writer.add_max_tokens_from("max_tokens");
  writer.add_scalars(kMessagesScalars);
  writer.add("thinking_token_budget", read_thinking_budget(root, max_tokens));
  writer.add_string_list("stop", "stop_sequences");
  writer.add_object("vllm_xargs");
  writer.add("structured_outputs", read_messages_outputs(body, request));
  close_sampling_params(false, out);
}

void append_responses_sampling(core::JsonValue body, core::EncodeRequest& request, Output& out) {
  const BodyField root(body);
  if (const auto count = root.member("top_logprobs"); count && count->value().integer() != 0) {
    count->refuse("cannot be rendered for this API");
  }
  out.push_back('{');
  SamplingWriter writer(body, request, out);
  writer.add_max_tokens_from("max_output_tokens");
  writer.add_scalars(kResponsesScalars);
  writer.add_string_list("stop", "stop");
  writer.add_id_list("stop_token_ids");
  for (const std::string_view name : {"logit_bias", "vllm_xargs"}) writer.add_object(name);
  writer.add("structured_outputs", read_responses_outputs(body, request));
  close_sampling_params(read_flag(body, "ignore_eos", false), out);
}

}  // namespace tokserve::api

// vLLM's GET /v1/models, /v1/models/{name} and /tokenizer_info.
#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "server/api/dialects/dialect_routes.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "tokenizers/formats/python_json.hpp"

namespace tokserve::api {
namespace {

// An ordered one would take quadratic time over a config's thousands of added tokens.
using UnorderedJson = nlohmann::json;

void answer_with_json(Call& call, const UnorderedJson& json) {
  // A model's name need not be valid UTF-8.
  append(call.response().body, json.dump(-1, ' ', false, UnorderedJson::error_handler_t::replace));
}

// Loading has bounded the depth.
void reduce_token_objects(UnorderedJson& json) {
  for (UnorderedJson& member : json) {
    if (member.contains("content") && member["content"].is_string()) {
      member = member["content"].get<std::string>();
    } else if (member.is_structured()) {
      reduce_token_objects(member);
    }
  }
}

// Older models name no tokens, and leave them to the defaults of their class in transformers.
void add_customary_tokens(const tokenizers::Tokenizer& tokenizer, UnorderedJson& info) {
  const auto special = tokenizer.special_tokens();
  const auto add = [&](const char* role, std::initializer_list<std::string_view> spellings) {
    const auto found = std::ranges::find_first_of(spellings, special, {}, {},
                                                  &tokenizers::Tokenizer::SpecialToken::content);
    if (found != spellings.end()) info.emplace(role, *found);
  };
  add("bos_token", {"<s>", "<|endoftext|>"});
  add("eos_token", {"</s>", "<|endoftext|>"});
}

// Older releases of transformers saved this list in the map alone.
void add_listed_tokens(const core::Model& model, UnorderedJson& info) {
  constexpr const char* kKey = "additional_special_tokens";
  if (info.contains("added_tokens_decoder")) return;  // The map is then not read.
  const UnorderedJson map =
      UnorderedJson::parse(tokenizers::as_strict_json(model.special_tokens_map()), nullptr, false);
  if (map.contains(kKey) && info[kKey].empty()) info[kKey] = map[kKey];
}

UnorderedJson tokenizer_info(const core::Model& model) {
  UnorderedJson info =
      UnorderedJson::parse(tokenizers::as_strict_json(model.tokenizer_config()), nullptr, false);
  if (!info.is_object()) info = UnorderedJson::object();
  info.erase("vocab_file");
  info.erase("merges_file");
  info.erase("chat_template");
  add_listed_tokens(model, info);
  reduce_token_objects(info);

  const tokenizers::Tokenizer& tokenizer = model.tokenizer();
  for (const auto& [role, content] : tokenizer.config().named_tokens) info[role] = content;
  if (tokenizer.config().named_tokens.empty()) add_customary_tokens(tokenizer, info);
  info.emplace("eos_token", nullptr);  // Clients probe for the key.
  if (!info["tokenizer_class"].is_string()) info["tokenizer_class"] = "PreTrainedTokenizerFast";
  if (const auto length = model.max_length()) info["model_max_length"] = *length;
  if (const auto* chosen = model.chat().default_template()) {
    info["chat_template"] = chosen->source();
  }
  return info;
}

// An alias has its model for a parent, as vLLM lists a LoRA adapter.
UnorderedJson model_card(const core::Model& model, const std::string& name) {
  return {{"id", name},
          {"object", "model"},
          {"created", std::chrono::system_clock::to_time_t(model.loaded_at())},
          {"owned_by", "tokserve"},
          {"root", model.name()},
          {"parent", name == model.name() ? UnorderedJson() : UnorderedJson(model.name())},
          {"max_model_len", vllm_max_model_len(model)},
          {"permission", UnorderedJson::array()}};
}

}  // namespace

void answer_tokenizer_info(Call& call) {
  const core::Model& model = model_of_query(call);
  call.answer_for(model);
  // A config can have megabytes.
  const std::size_t bytes = model.tokenizer_config().size() + model.special_tokens_map().size();
  call.move_to_worker_for(bytes);
  constexpr std::size_t kParsedBytesPerByte = 8;
  call.reserve(bytes * kParsedBytesPerByte);
  answer_with_json(call, tokenizer_info(model));
}

void answer_openai_models(Call& call) {
  UnorderedJson cards = UnorderedJson::array();
  for (const auto& model : call.models().all()) cards.push_back(model_card(*model, model->name()));
  for (const auto& [alias, name] : call.models().aliases()) {
    cards.push_back(model_card(call.models().find(name), alias));
  }
  answer_with_json(call, {{"object", "list"}, {"data", std::move(cards)}});
}

void answer_openai_model(Call& call) {
  const std::string name = http::percent_decoded(call.name_in_path());
  answer_with_json(call, model_card(call.models().find(name), name));
}

}  // namespace tokserve::api

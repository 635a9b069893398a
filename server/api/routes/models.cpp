#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/model.hpp"
#include "server/api/call.hpp"
#include "server/api/native/options.hpp"
#include "server/api/routes/native_routes.hpp"
#include "tokenizers/encoding/pipeline.hpp"

namespace tokserve::api {
namespace {

using Json = nlohmann::ordered_json;

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json token_with_id(const tokenizers::Tokenizer& tokenizer, const std::string& content) {
  return {{"content", content}, {"id", or_null(tokenizer.token_to_id(content))}};
}

Json tokens_by_role(const tokenizers::Tokenizer& tokenizer,
                    std::span<const tokenizers::ModelConfig::NamedToken> named) {
  Json tokens = Json::object();
  for (const auto& [role, content] : named) tokens[role] = token_with_id(tokenizer, content);
  return tokens;
}

// What a client needs to stand in for a tokenizer of transformers.
Json attributes(const tokenizers::Tokenizer& tokenizer) {
  const tokenizers::ModelConfig& config = tokenizer.config();
  Json extra = Json::array();
  for (const std::string& token : config.extra_special_tokens) {
    extra.push_back(token_with_id(tokenizer, token));
  }
  return {{"vocab_size", tokenizer.pipeline().model->vocabulary().size()},
          {"special_tokens_map",
           config.token_roles ? tokens_by_role(tokenizer, *config.token_roles) : Json()},
          {"extra_special_tokens", std::move(extra)},
          {"clean_up_tokenization_spaces", config.cleans_up_spaces},
          {"word_suffix", config.word_suffix.empty() ? Json() : Json(config.word_suffix)}};
}

Json special_tokens(const tokenizers::Tokenizer& tokenizer) {
  Json tokens = Json::array();
  for (const auto& [content, id] : tokenizer.special_tokens()) {
    tokens.push_back({{"content", content}, {"id", id}});
  }
  return tokens;
}

Json defaults(const core::Model& model) {
  Output json;
  write_options(model.defaults(), json);
  return Json::parse(view(json));
}

// Which templates the model has, of those that can be parsed.
Json chat_support(const core::Model& model) {
  const auto is_usable = [](const chat::Template* one) {
    return one != nullptr && one->problem().empty();
  };
  const chat::Family* instead = model.family(/*is_preferred=*/false);
  Json support = {{"default", instead != nullptr ? instead->problem().empty()
                                                 : is_usable(model.chat().default_template())},
                  {"tool_use", is_usable(model.chat().tool_use_template())}};
  if (const chat::Family* family = model.family(/*is_preferred=*/true))
    support["family"] = family->name();
  return support;
}

Json alias_list(const core::Model& model, const core::ModelSet& models) {
  Json aliases = Json::array();
  for (const auto& [alias, name] : models.aliases()) {
    if (name == model.name()) aliases.push_back(alias);
  }
  return aliases;
}

Json describe(core::Model& model, const core::ModelSet& models) {
  const tokenizers::Tokenizer& tokenizer = model.tokenizer();
  return {{"name", model.name()},
          {"aliases", alias_list(model, models)},
          {"source", model.source()},
          {"revision", model.revision().empty() ? Json() : Json(model.revision())},
          {"hash", "sha256:" + model.hash()},
          {"family", tokenizer.family()},
          {"vocabulary_size", tokenizer.vocabulary_size()},
          {"model_max_length", or_null(model.max_length())},
          {"pool_size", model.pool().usage().size},
          {"defaults", defaults(model)},
          {"named_tokens", tokens_by_role(tokenizer, tokenizer.config().named_tokens)},
          {"special_tokens", special_tokens(tokenizer)},
          {"control_token_ids", model.control_tokens().ids()},
          {"chat_templates", chat_support(model)},
          {"attributes", attributes(tokenizer)},
          {"warnings", model.warnings()}};
}

void answer(Call& call, const Json& json) {
  // A name or a path need not be valid UTF-8.
  append(call.response().body, json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace

void answer_models(Call& call) {
  Json models = Json::array();
  for (const auto& model : call.models().all()) models.push_back(describe(*model, call.models()));
  answer(call, {{"models", std::move(models)}});
}

void answer_model(Call& call) {
  const std::string name = http::percent_decoded(call.name_in_path());
  answer(call, describe(call.note_model(call.models().find(name)), call.models()));
}

}  // namespace tokserve::api

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "core/model.hpp"
#include "server/api/call.hpp"
#include "server/api/native/options.hpp"
#include "server/api/routes/native_routes.hpp"

namespace tokserve::api {
namespace {

using Json = nlohmann::ordered_json;

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json named_tokens(const tokenizers::Tokenizer& tokenizer) {
  Json tokens = Json::object();
  for (const auto& [role, content] : tokenizer.config().named_tokens) {
    tokens[role] = {{"content", content}, {"id", or_null(tokenizer.token_to_id(content))}};
  }
  return tokens;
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
Json chat_support(const chat::ChatTemplates& templates) {
  const auto is_usable = [](const chat::Template* one) {
    return one != nullptr && one->problem().empty();
  };
  return {{"default", is_usable(templates.default_template())},
          {"tool_use", is_usable(templates.tool_use_template())}};
}

Json describe(core::Model& model) {
  const tokenizers::Tokenizer& tokenizer = model.tokenizer();
  return {{"name", model.name()},
          {"source", model.source()},
          {"revision", model.revision().empty() ? Json() : Json(model.revision())},
          {"hash", "sha256:" + model.hash()},
          {"family", tokenizer.family()},
          {"vocabulary_size", tokenizer.vocabulary_size()},
          {"model_max_length", or_null(model.max_length())},
          {"pool_size", model.pool().usage().size},
          {"defaults", defaults(model)},
          {"named_tokens", named_tokens(tokenizer)},
          {"special_tokens", special_tokens(tokenizer)},
          {"control_token_ids", model.control_tokens().ids()},
          {"chat_templates", chat_support(model.chat())},
          {"warnings", model.warnings()}};
}

void answer(Call& call, const Json& json) {
  // A name or a path need not be valid UTF-8.
  append(call.response().body, json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace

void answer_models(Call& call) {
  Json models = Json::array();
  for (const auto& model : call.models().all()) models.push_back(describe(*model));
  answer(call, {{"models", std::move(models)}});
}

void answer_model(Call& call) {
  const std::string name = http::percent_decoded(call.name_in_path());
  answer(call, describe(call.models().find(name)));
}

}  // namespace tokserve::api

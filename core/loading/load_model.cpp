#include "core/loading/load_model.hpp"

#include <cstddef>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "core/loading/build_tokenizer.hpp"
#include "core/option_table.hpp"

namespace tokserve::core {
namespace {

OptionValue default_value_of(const nlohmann::ordered_json& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_unsigned()) return value.get<std::size_t>();
  if (value.is_string()) return value.get<std::string>();
  if (value.is_structured()) return OtherValue{value.is_array() ? "a list" : "an object"};
  return OtherValue{value.dump()};
}

RequestOptions read_request_defaults(const std::string& json) {
  const auto object = nlohmann::ordered_json::parse(json);
  RequestOptions options;
  for (const auto& [name, value] : object.items()) {
    if (!value.is_null()) option_named(name).set(options, default_value_of(value));
  }
  return options;
}

}  // namespace

ModelParts fetch_model_parts(const config::ModelSettings& model, sources::ModelFetcher& fetcher) {
  RequestOptions defaults = read_request_defaults(model.request_defaults);
  return {model, std::move(defaults), fetcher.fetch(model.source, model.sha256, model.rank_file)};
}

std::unique_ptr<Model> build_model(const ModelParts& parts, const config::Settings& settings) {
  BuiltTokenizer built = build_tokenizer(parts.fetched.files, parts.settings, settings);
  return std::make_unique<Model>(parts.settings, parts.fetched, std::move(built), parts.defaults);
}

}  // namespace tokserve::core

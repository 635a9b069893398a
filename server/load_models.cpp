#include "server/load_models.hpp"

#include <chrono>
#include <cstdint>
#include <string>
#include <tuple>

#include "core/clock.hpp"
#include "core/encode_plan.hpp"
#include "core/process.hpp"
#include "core/sources/model_source.hpp"
#include "server/json/reader.hpp"
#include "server/log.hpp"
#include "server/native/options.hpp"
#include "tokenizers/errors.hpp"

namespace tokserve {
namespace {

RequestOptions read_defaults(const std::string& json) {
  const std::string padded = json + std::string(JsonParser::kPadding, ' ');
  JsonParser parser;
  RequestOptions options;
  read_options(parser.parse_object({padded.data(), json.size()}), {}, options);
  return options;
}

// Defaults that would fail every request that relies on them are the operator's to mend.
void check_defaults(const Model& model, const Limits& limits, bool names_pad_token) {
  RequestOptions options = model.defaults();
  if (names_pad_token && !options.padding) options.padding = Padding::Strategy::kLongest;
  std::ignore = plan_encoding(options, model, limits);
}

std::unique_ptr<Model> load_model(const ModelSettings& wanted, const Settings& settings) {
  try {
    const RequestOptions defaults = read_defaults(wanted.request_defaults);
    const FetchedModel fetched = fetch_model(wanted.source, {.cache_dir = settings.cache_dir});
    auto model = std::make_unique<Model>(
        wanted, fetched, build_tokenizer(fetched.files, wanted, settings), defaults);
    check_defaults(*model, settings.limits, defaults.pad_token.has_value());
    return model;
  } catch (const InputError& error) {
    throw SettingsError("the request defaults of model " + wanted.name + ": " + error.what());
  }
}

}  // namespace

std::vector<std::unique_ptr<Model>> load_models(const Settings& settings) {
  std::vector<std::unique_ptr<Model>> models;
  for (const ModelSettings& wanted : settings.models) {
    const Clock::time_point start = Clock::now();
    const Model& model = *models.emplace_back(load_model(wanted, settings));
    const auto took = std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - start);
    write_log(LogLevel::kInfo, "loaded",
              {{"model", model.name()},
               {"family", model.tokenizer().family()},
               {"vocabulary_size", model.tokenizer().vocabulary_size()},
               {"pool_size", wanted.pool_size},
               {"duration_ms", static_cast<std::uint64_t>(took.count())}});
    for (const std::string& warning : model.warnings()) {
      write_log(LogLevel::kWarning, warning, {{"model", model.name()}});
    }
  }
  return_free_memory();  // Loading takes several times what a model keeps.
  return models;
}

}  // namespace tokserve

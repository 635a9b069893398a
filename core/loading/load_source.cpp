#include "core/loading/load_source.hpp"

#include <chrono>
#include <future>
#include <utility>

#include "config/source_address.hpp"
#include "config/values.hpp"
#include "core/loading/load_model.hpp"

namespace tokserve::core {
namespace {

ModelParts fetch_with_checkpoints(const config::ModelSettings& model,
                                  sources::ModelFetcher& fetcher,
                                  const std::function<void()>& checkpoint) {
  constexpr std::chrono::milliseconds kBetweenCheckpoints{20};
  std::future<ModelParts> parts =
      std::async(std::launch::async, [&] { return fetch_model_parts(model, fetcher); });
  try {
    while (parts.wait_for(kBetweenCheckpoints) != std::future_status::ready) checkpoint();
  } catch (...) {
    fetcher.cancel();
    throw;
  }
  return parts.get();
}

config::Settings settings_of_request(const LoadRequest& request) {
  const config::Environment& environment = request.environment;
  config::Settings settings;
  settings.kernel = tokenizers::best_kernel();
  settings.compiled_cache = request.compiled_cache;
  settings.cache_dir = request.cache_dir;
  if (settings.cache_dir.empty()) {
    settings.cache_dir = environment.get("TOKSERVE_CACHE_DIR")
                             .value_or(config::default_cache_dir(environment).string());
  }
  return settings;
}

ModelParts fetch_requested(const LoadRequest& request, const config::Settings& settings,
                           const std::function<void()>& checkpoint) {
  config::ModelSettings model;
  model.name = config::without_secrets(request.source);
  model.source = request.source;
  model.sha256 = config::lower_case(request.sha256);
  model.chat_template = request.chat_template;
  model.rank_file = request.rank_file;
  sources::ModelFetcher fetcher(
      {.cache_dir = settings.cache_dir, .environment = request.environment, .progress = nullptr});
  return fetch_with_checkpoints(model, fetcher, checkpoint);
}

}  // namespace

std::unique_ptr<Model> load_source(const LoadRequest& request,
                                   const std::function<void()>& checkpoint) {
  const config::Settings settings = settings_of_request(request);
  return build_model(fetch_requested(request, settings, checkpoint), settings);
}

tokenizers::ModelFiles fetch_source(const LoadRequest& request,
                                    const std::function<void()>& checkpoint) {
  return fetch_requested(request, settings_of_request(request), checkpoint).fetched.files;
}

std::unique_ptr<Model> load_files(tokenizers::ModelFiles files, std::string source,
                                  std::string chat_template) {
  config::Settings settings;
  settings.kernel = tokenizers::best_kernel();
  settings.compiled_cache = false;
  config::ModelSettings model;
  model.name = source;
  model.chat_template = std::move(chat_template);
  return build_model({std::move(model), {}, {std::move(files), std::move(source), {}, {}}},
                     settings);
}

}  // namespace tokserve::core

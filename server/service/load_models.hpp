#pragma once

#include <exception>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "core/model.hpp"
#include "sources/model_version.hpp"

// Fetches and builds the models of the settings side by side. The results, and the log lines for
// each model and its warnings, come in the order of the settings.
namespace tokserve::service {

// All that a model was made of. Equal origins give equal models.
struct ModelOrigin {
  config::ModelSettings settings;
  std::string revision;
  std::string template_file;    // The text of the file that settings.chat_template names, if any.
  sources::ModelVersion files;  // The hash tells neither names nor ends.
  std::vector<std::string> fetch_warnings;

  // These two are known only once it is built.
  std::string hash;
  bool has_sound_template = false;

  bool operator==(const ModelOrigin&) const = default;
};

// With neither a model nor an error, the one being served is up to date.
struct LoadedModel {
  std::unique_ptr<core::Model> model;
  ModelOrigin origin;
  std::exception_ptr error;
};

// These two throw the error of the first model that fails: LoadError, or SettingsError for its
// request defaults. A failure ends the downloads of the others, which then do not count.
[[nodiscard]] std::vector<std::unique_ptr<core::Model>> load_models(
    const config::Settings& settings);
[[nodiscard]] std::vector<LoadedModel> load_first_models(const config::Settings& settings);

// Builds only the models that differ from those being served, and leaves cores for requests.
// One that fails does not stop the others.
[[nodiscard]] std::vector<LoadedModel> load_changed_models(const config::Settings& settings,
                                                           std::span<const ModelOrigin> served);

}  // namespace tokserve::service

#pragma once

#include <memory>
#include <vector>

#include "config/settings.hpp"
#include "core/model.hpp"

namespace tokserve {

// Fetches and loads every model of the settings, and logs each with its warnings.
// Throws LoadError, or SettingsError for a model's request defaults.
[[nodiscard]] std::vector<std::unique_ptr<Model>> load_models(const Settings& settings);

}  // namespace tokserve

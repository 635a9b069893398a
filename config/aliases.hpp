#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "config/settings.hpp"

namespace tokserve::config {

// For each alias, the name of its model.
using Aliases = std::map<std::string, std::string, std::less<>>;

// Replaces the aliases of the models, which have their names, by those given as ALIAS[=MODEL].
// Throws SettingsError.
void assign_aliases(std::span<const std::string> given, std::vector<ModelSettings>& models);

// Throws SettingsError if a name would stand for two things.
[[nodiscard]] Aliases aliases_of(std::span<const ModelSettings> models);

}  // namespace tokserve::config

#include "config/aliases.hpp"

#include <algorithm>

#include "config/source_address.hpp"

namespace tokserve::config {
namespace {

ModelSettings& model_for_alias(const std::string& given, std::vector<ModelSettings>& models) {
  const std::size_t equals = given.find('=');
  const std::string subject = "the alias \"" + given.substr(0, equals) + '"';
  if (equals == std::string::npos) {
    if (models.size() == 1) return models.front();
    throw SettingsError(subject + " must say which model it is for, as in ALIAS=MODEL");
  }
  const std::string name = given.substr(equals + 1);
  const auto found = std::ranges::find(models, name, &ModelSettings::name);
  if (found != models.end()) return *found;
  std::string names;
  for (const ModelSettings& model : models) names += (names.empty() ? "" : ", ") + model.name;
  throw SettingsError(subject + " is for \"" + without_secrets(name) +
                      "\", which is not among the models: " + names);
}

}  // namespace

void assign_aliases(std::span<const std::string> given, std::vector<ModelSettings>& models) {
  for (ModelSettings& model : models) model.aliases.clear();
  for (const std::string& alias : given) {
    model_for_alias(alias, models).aliases.push_back(alias.substr(0, alias.find('=')));
  }
}

Aliases aliases_of(std::span<const ModelSettings> models) {
  Aliases aliases;
  for (const ModelSettings& model : models) {
    for (const std::string& alias : model.aliases) {
      if (std::ranges::find(models, alias, &ModelSettings::name) != models.end()) {
        throw SettingsError("the alias \"" + alias + "\" is already the name of a model");
      }
      const std::string& owner = aliases.try_emplace(alias, model.name).first->second;
      if (owner == model.name) continue;
      std::string message = "the alias \"" + alias;
      message.append("\" is given to both ").append(owner).append(" and ").append(model.name);
      throw SettingsError(message);
    }
  }
  return aliases;
}

}  // namespace tokserve::config

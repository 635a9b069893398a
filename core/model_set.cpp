#include "core/model_set.hpp"

#include <string>

#include "core/errors.hpp"

namespace tokserve::core {

Model* ModelSet::try_find(std::string_view name) const noexcept {
  if (const auto alias = aliases_.find(name); alias != aliases_.end()) name = alias->second;
  for (const auto& model : all()) {
    if (model->name() == name) return model.get();
  }
  return nullptr;
}

Model& ModelSet::find(std::optional<std::string_view> name) const {
  if (!name && !models_.empty()) return *models_.front();
  if (Model* const model = try_find(name.value_or(""))) return *model;
  std::string served;
  for (const auto& model : all()) served += (served.empty() ? "" : ", ") + model->name();
  // There may be thousands.
  if (!aliases_.empty()) served += ", and the aliases that GET /models lists";
  throw UnknownModel("no model has that name; this server has: " + served);
}

}  // namespace tokserve::core

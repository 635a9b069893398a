#include "core/model_set.hpp"

#include <string>

#include "core/errors.hpp"

namespace tokserve::core {

Model& ModelSet::find(std::optional<std::string_view> name) const {
  for (const auto& model : all()) {
    if (!name || model->name() == *name) return *model;
  }
  std::string served;
  for (const auto& model : all()) served += (served.empty() ? "" : ", ") + model->name();
  throw UnknownModel("no model has that name; this server has: " + served);
}

}  // namespace tokserve::core

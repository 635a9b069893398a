#include "core/model_registry.hpp"

#include <string>
#include <utility>

#include "core/errors.hpp"

namespace tokserve {

void ModelRegistry::publish(std::vector<std::unique_ptr<Model>> models) noexcept {
  models_ = std::move(models);
  is_loaded_.store(true, std::memory_order_release);
}

std::span<const std::unique_ptr<Model>> ModelRegistry::all() const noexcept {
  if (!is_loaded()) return {};
  return models_;
}

Model& ModelRegistry::find(std::optional<std::string_view> name) const {
  for (const auto& model : all()) {
    if (!name || model->name() == *name) return *model;
  }
  std::string served;
  for (const auto& model : all()) served += (served.empty() ? "" : ", ") + model->name();
  throw UnknownModel("no model has that name; this server has: " + served);
}

}  // namespace tokserve

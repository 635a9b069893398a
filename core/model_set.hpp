#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/model.hpp"

namespace tokserve::core {

// The models that are served together. It is immutable, so any thread may use it.
class ModelSet {
 public:
  ModelSet() = default;
  // The first is the default.
  explicit ModelSet(std::vector<std::shared_ptr<Model>> models) : models_(std::move(models)) {}

  [[nodiscard]] std::span<const std::shared_ptr<Model>> all() const noexcept { return models_; }
  // The default model if there is no name. Throws UnknownModel.
  [[nodiscard]] Model& find(std::optional<std::string_view> name) const;

 private:
  std::vector<std::shared_ptr<Model>> models_;
};

}  // namespace tokserve::core

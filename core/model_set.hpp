#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "config/aliases.hpp"
#include "core/model.hpp"

namespace tokserve::core {

// The models that are served together, and their aliases. It is immutable, so any thread may use
// it.
class ModelSet {
 public:
  ModelSet() = default;
  // The first is the default. Each alias must be for one of them, and be the name of none.
  explicit ModelSet(std::vector<std::shared_ptr<Model>> models, config::Aliases aliases = {})
      : models_(std::move(models)), aliases_(std::move(aliases)) {}

  [[nodiscard]] std::span<const std::shared_ptr<Model>> all() const noexcept { return models_; }
  [[nodiscard]] const config::Aliases& aliases() const noexcept { return aliases_; }

  // The model of this name or alias, or null.
  [[nodiscard]] Model* try_find(std::string_view name) const noexcept;
  // The default model if there is no name. Throws UnknownModel.
  [[nodiscard]] Model& find(std::optional<std::string_view> name) const;

 private:
  std::vector<std::shared_ptr<Model>> models_;
  config::Aliases aliases_;
};

}  // namespace tokserve::core

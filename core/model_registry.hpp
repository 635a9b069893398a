#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/model.hpp"

namespace tokserve {

// The models being served. It is empty until they are all loaded, and fixed from then on.
// Any thread may call it.
class ModelRegistry {
 public:
  // Call it once, with at least one model. The first is the default.
  void publish(std::vector<std::unique_ptr<Model>> models) noexcept;

  [[nodiscard]] bool is_loaded() const noexcept {
    return is_loaded_.load(std::memory_order_acquire);
  }
  [[nodiscard]] std::span<const std::unique_ptr<Model>> all() const noexcept;
  // The default model if there is no name. Throws UnknownModel.
  [[nodiscard]] Model& find(std::optional<std::string_view> name) const;

 private:
  std::vector<std::unique_ptr<Model>> models_;
  std::atomic<bool> is_loaded_ = false;
};

}  // namespace tokserve

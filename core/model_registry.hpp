#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "core/model_set.hpp"

namespace tokserve {

// The models being served. It is empty until they are all loaded, and fixed from then on.
// Any thread may call it.
class ModelRegistry {
 public:
  // Call it once, with at least one model. The first is the default.
  void publish(std::vector<std::unique_ptr<Model>> models);

  [[nodiscard]] bool is_loaded() const noexcept {
    return is_loaded_.load(std::memory_order_acquire);
  }
  [[nodiscard]] const ModelSet& current() const noexcept;

 private:
  ModelSet models_;
  std::atomic<bool> is_loaded_ = false;
};

}  // namespace tokserve

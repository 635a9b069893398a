#include "core/model_registry.hpp"

#include <iterator>

namespace tokserve {

void ModelRegistry::publish(std::vector<std::unique_ptr<Model>> models) {
  models_ = ModelSet({std::move_iterator(models.begin()), std::move_iterator(models.end())});
  is_loaded_.store(true, std::memory_order_release);
}

const ModelSet& ModelRegistry::current() const noexcept {
  static const ModelSet kNone;
  return is_loaded() ? models_ : kNone;
}

}  // namespace tokserve

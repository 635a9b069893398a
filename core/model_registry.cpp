#include "core/model_registry.hpp"

#include <algorithm>
#include <utility>

#include "base/process.hpp"

namespace tokserve::core {
namespace {

void add_counters(ModelRegistry::Totals& totals, Model& model) noexcept {
  totals.tokens += model.counters().tokens;
  totals.text_bytes += model.counters().text_bytes;
  totals.truncated_texts += model.counters().truncated_texts;
}

}  // namespace

ModelRegistry::ModelRegistry(OnRetired on_retired)
    : on_retired_(std::move(on_retired)), current_(std::make_shared<ModelSet>()) {}

void ModelRegistry::stop() noexcept {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  has_unused_.notify_one();
  if (freeing_thread_.joinable()) freeing_thread_.join();
}

std::shared_ptr<Model> ModelRegistry::adopt(std::unique_ptr<Model> model) {
  std::unique_lock lock(mutex_);
  Totals& totals = totals_of_freed_[model->name()];
  Adopted& adopted = adopted_.emplace_back(Adopted{std::move(model), &totals});
  lock.unlock();
  return {adopted.model.get(), [this, &adopted](Model* /*model*/) {
            const std::lock_guard held(mutex_);
            adopted.is_unused = true;
            has_unused_.notify_one();
          }};
}

void ModelRegistry::publish(std::vector<std::shared_ptr<Model>> models, config::Aliases aliases) {
  if (is_loaded() && !freeing_thread_.joinable()) {
    freeing_thread_ = std::thread([this] { free_unused_models(); });
  }
  auto next = std::make_shared<const ModelSet>(std::move(models), std::move(aliases));
  // It outlives the lock, which letting go of a model takes.
  const std::shared_ptr<const ModelSet> previous = current();

  // This comes first, so that a thread never shares its cache between a model and its successor.
  for (const auto& model : previous->all()) {
    const bool is_kept = std::ranges::find(next->all(), model) != next->all().end();
    if (!is_kept && on_retired_) on_retired_(model->load_number());
  }
  const std::lock_guard lock(mutex_);
  current_ = std::move(next);
  version_.fetch_add(1, std::memory_order_release);
}

void ModelRegistry::publish(std::vector<std::unique_ptr<Model>> models, config::Aliases aliases) {
  std::vector<std::shared_ptr<Model>> adopted;
  adopted.reserve(models.size());
  for (auto& model : models) adopted.push_back(adopt(std::move(model)));
  publish(std::move(adopted), std::move(aliases));
}

std::shared_ptr<const ModelSet> ModelRegistry::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

ModelRegistry::Totals ModelRegistry::totals(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto of_freed = totals_of_freed_.find(name);
  if (of_freed == totals_of_freed_.end()) return {};
  Totals totals = of_freed->second;
  for (const Adopted& adopted : adopted_) {
    if (adopted.totals_of_name == &of_freed->second) add_counters(totals, *adopted.model);
  }
  return totals;
}

std::size_t ModelRegistry::retired_count() const {
  const std::lock_guard lock(mutex_);
  return adopted_.size() + (is_freeing_ ? 1 : 0) - current_->all().size();
}

void ModelRegistry::free_unused_models() {
  name_this_thread("tokserve-free");
  std::unique_lock lock(mutex_);
  while (!is_stopping_) {
    const auto unused = std::ranges::find_if(adopted_, &Adopted::is_unused);
    if (unused == adopted_.end()) {
      has_unused_.wait(lock);
      continue;
    }
    add_counters(*unused->totals_of_name, *unused->model);
    std::unique_ptr<Model> model = std::move(unused->model);
    adopted_.erase(unused);
    is_freeing_ = true;
    lock.unlock();

    if (on_retired_) on_retired_(model->load_number());
    model.reset();
    return_free_memory();

    lock.lock();
    is_freeing_ = false;
  }
}

}  // namespace tokserve::core

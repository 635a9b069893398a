#include "config/memory_shares.hpp"

#include <algorithm>

namespace tokserve::config {
namespace {

std::size_t default_budget_within(std::size_t memory) noexcept {
  return std::min(Limits().max_inflight_bytes, memory / 4);
}

}  // namespace

void fit_defaults_to_memory(Settings& settings, const Resources& resources) noexcept {
  if (!resources.memory_bytes) return;
  const std::size_t memory = *resources.memory_bytes;
  settings.limits.max_inflight_bytes = default_budget_within(memory);
  settings.cache_bytes =
      std::min(settings.cache_bytes, memory / 8 / (settings.workers + settings.io_threads));
  settings.history_cache_bytes = std::min(settings.history_cache_bytes, memory / 32);
}

BudgetFit fit_budget_to_models(const Settings& settings, const Resources& resources,
                               std::size_t loaded_bytes) noexcept {
  std::size_t budget = settings.limits.max_inflight_bytes;
  if (!resources.memory_bytes) return {budget, true};
  const std::size_t memory = *resources.memory_bytes;
  const std::size_t threads = settings.workers + settings.io_threads;
  const std::size_t caches = threads * std::min(settings.cache_bytes, memory / threads) +
                             std::min(settings.history_cache_bytes, memory);
  const std::size_t room = (memory - std::min(memory, caches + 2 * loaded_bytes)) / 2;
  if (budget == default_budget_within(memory)) {
    budget = std::min(budget, std::max(room, memory / 16));
  }
  return {budget, budget <= room};
}

}  // namespace tokserve::config

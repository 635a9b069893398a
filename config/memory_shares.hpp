#pragma once

#include <cstddef>
#include <string_view>

#include "config/resources.hpp"
#include "config/settings.hpp"

// How a container's memory limit is shared out. Requests take up to twice their budget, with the
// buffers that are kept and the heaps' waste. A model is there twice during its reload.
namespace tokserve::config {

// Lowers the default budget and caches, so that they leave a third of the limit free.
void fit_defaults_to_memory(Settings& settings, const Resources& resources) noexcept;

struct BudgetFit {
  std::size_t budget = 0;
  bool fits = true;  // Whether all the bounds together are within the limit.
};

inline constexpr std::string_view kPastMemoryLimit =
    "the models, --cache-bytes and --max-inflight-bytes can pass the memory limit";

// For a process that takes `loaded_bytes` with its models. Only a default budget is lowered, and
// never below a sixteenth of the limit.
[[nodiscard]] BudgetFit fit_budget_to_models(const Settings& settings, const Resources& resources,
                                             std::size_t loaded_bytes) noexcept;

}  // namespace tokserve::config

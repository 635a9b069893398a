#pragma once

#include <chrono>
#include <vector>

#include "config/settings.hpp"
#include "sources/cached_downloads.hpp"

namespace tokserve::core {

struct PrunePlan {
  std::vector<sources::CacheItem> unused;
  std::vector<sources::CacheItem> kept;
};

// Sorts what is ours in the cache folder. An item is kept if one of the models needs it, or if it
// was used within `age` or the last hour, which covers every download under way. It changes
// nothing, and asks no source. Throws LoadError if it cannot tell what a model needs, or
// std::system_error.
[[nodiscard]] PrunePlan plan_pruning(const config::Settings& settings,
                                     std::chrono::milliseconds age);

}  // namespace tokserve::core

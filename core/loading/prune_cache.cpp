#include "core/loading/prune_cache.hpp"

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "core/loading/compiled_cache.hpp"
#include "sources/cached_model.hpp"
#include "sources/model_source.hpp"
#include "sources/snapshot_cache.hpp"

namespace tokserve::core {
namespace {

namespace fs = std::filesystem;

sources::CachedModel needs_of_models(const config::Settings& settings) {
  sources::ModelFetcher fetcher({.cache_dir = settings.cache_dir});
  sources::CachedModel needs;
  for (auto next = settings.models.begin(); next != settings.models.end(); ++next) {
    const config::ModelSettings& model = *next;
    if (std::find(settings.models.begin(), next, model) != next) continue;  // Named twice.
    fetcher.find_cached(model.source, model.rank_file, needs);
    if (std::error_code not_a_path; fs::is_regular_file(model.chat_template, not_a_path)) {
      needs.paths.emplace_back(model.chat_template);
    }
  }
  for (fs::path& path : needs.paths) path = fs::weakly_canonical(path);
  return needs;
}

bool holds_any(const fs::path& folder, const std::vector<fs::path>& paths) {
  const fs::path real = fs::weakly_canonical(folder);
  return std::ranges::any_of(paths, [&real](const fs::path& path) {
    return std::ranges::mismatch(real, path).in1 == real.end();
  });
}

}  // namespace

PrunePlan plan_pruning(const config::Settings& settings, std::chrono::milliseconds age) {
  const fs::file_time_type cutoff =
      fs::file_time_type::clock::now() -
      std::max<std::chrono::milliseconds>(age, sources::SnapshotCache::kAbandonedAfter);
  const sources::CachedModel needs = needs_of_models(settings);
  PrunePlan plan;
  const auto sort = [&](sources::CacheItem& item, bool is_needed) {
    (is_needed || item.last_used > cutoff ? plan.kept : plan.unused).push_back(std::move(item));
  };
  for (sources::CacheItem& item : sources::list_downloads(settings.cache_dir)) {
    sort(item, holds_any(item.path, needs.paths));
  }
  for (sources::CacheItem& item : list_compiled(settings.cache_dir)) {
    sort(item, is_compiled_from(item.path, needs.checksums));
  }
  return plan;
}

}  // namespace tokserve::core

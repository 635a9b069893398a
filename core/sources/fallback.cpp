#include "core/sources/fallback.hpp"

#include <system_error>

namespace tokserve {

DownloadLimits limits_for(const FetchOptions& options, bool has_cached_copy) {
  return has_cached_copy && !options.must_fill_cache ? options.limits.impatient() : options.limits;
}

std::string excuse_outage(const FetchOptions& options, const std::string& source,
                          const std::string& cause, bool has_cached_copy) {
  const std::string outage = source + " cannot be downloaded (" + cause + ")";
  if (options.must_fill_cache) throw SourceUnreachable(outage);
  if (!has_cached_copy) throw SourceUnreachable(outage + ", and no whole copy is cached");
  return outage + ", so the cached copy is used";
}

void try_to_cache(const FetchOptions& options, FetchedModel& model,
                  const std::function<void()>& write) {
  try {
    write();
  } catch (const std::system_error& error) {
    const std::string failure = model.source + " could not be cached in " +
                                options.cache_dir.string() + ": " + error.code().message();
    if (options.must_fill_cache) throw LoadError(failure + "; name another with --cache-dir");
    model.warnings.push_back(failure);
  }
}

}  // namespace tokserve

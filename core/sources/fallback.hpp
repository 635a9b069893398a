#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/sources/model_source.hpp"

// What every remote source does when the source or the cache lets it down.
namespace tokserve {

[[nodiscard]] DownloadLimits limits_for(const FetchOptions& options, bool has_cached_copy);

// Returns the warning to serve the cached copy with, or throws SourceUnreachable if none may serve.
[[nodiscard]] std::string excuse_outage(const FetchOptions& options, const std::string& source,
                                        const std::string& cause, bool has_cached_copy);

// Runs `write`. If that throws std::system_error, it adds a warning or throws LoadError.
void try_to_cache(const FetchOptions& options, FetchedModel& model,
                  const std::function<void()>& write);

}  // namespace tokserve

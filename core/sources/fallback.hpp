#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/sources/model_source.hpp"
#include "core/sources/snapshot.hpp"

// What every remote source does when the source or the cache lets it down.
namespace tokserve {

[[nodiscard]] DownloadLimits limits_for(const FetchOptions& options, bool has_cached_copy);

// Returns the warning to serve the cached copy with, or throws SourceUnreachable if none may serve.
[[nodiscard]] std::string excuse_outage(const FetchOptions& options, const std::string& source,
                                        const std::string& cause, bool has_cached_copy);

// Whether the files match any pin and make a tokenizer, as they must to take the place of the copy
// that serves in the next outage. It builds one, so ask only if there is a copy to lose.
[[nodiscard]] bool may_replace_cached_copy(const Snapshot& files, std::string_view pin);

// Runs `write`. If that throws std::system_error, it adds a warning or throws LoadError.
void try_to_cache(const FetchOptions& options, FetchedModel& model,
                  const std::function<void()>& write);

}  // namespace tokserve

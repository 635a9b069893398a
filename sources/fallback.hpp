#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sources/model_source.hpp"
#include "sources/snapshot.hpp"

// What every remote source does when the source or the cache lets it down.
namespace tokserve::sources {

[[nodiscard]] DownloadLimits limits_for(const FetchOptions& options, bool has_cached_copy);

// Returns the warning to serve the cached copy with, or throws SourceUnreachable if none may serve.
[[nodiscard]] std::string stale_copy_warning(const FetchOptions& options, const std::string& source,
                                             const std::string& cause, bool has_cached_copy);

// For a cached copy that serves although these files were never asked for.
[[nodiscard]] std::string warning_of_unknown(const std::string& source,
                                             const std::vector<std::string_view>& names);

// The copy that serves in the next outage.
struct CachedCopy {
  const Snapshot& files;
  const std::filesystem::path& folder;
};

// Throws TransferError if the absence of a file that the copy has is in doubt. `answer` is what the
// source said of it.
void check_nothing_is_withheld(const Snapshot& files, const CachedCopy& copy,
                               std::string_view answer);

// Whether the files may take the copy's place: they match any pin, make a tokenizer, and break no
// chat template. It builds one, so ask only if there is a copy to lose. It may add a warning to
// `model`, and throws LoadError for files that look half written.
[[nodiscard]] bool may_replace_cached_copy(const Snapshot& files, const CachedCopy& copy,
                                           const WantedModel& wanted, const FetchOptions& options,
                                           FetchedModel& model);

// Runs `write`. If that throws std::system_error, it adds a warning or throws LoadError.
void try_to_cache(const FetchOptions& options, FetchedModel& model,
                  const std::function<void()>& write);

}  // namespace tokserve::sources

#pragma once

#include <functional>
#include <memory>

#include "config/source_address.hpp"
#include "sources/file_store.hpp"
#include "sources/model_source.hpp"
#include "sources/wanted_model.hpp"

namespace tokserve::sources {

// Gives the store of an address's folder.
using OpenStore = std::function<std::unique_ptr<FileStore>(const config::UrlParts&)>;

// Fetches the model at `url`, which may be a folder's or a file's, by asking for each file that it
// may have. Of `wanted`, it fills in the names itself.
[[nodiscard]] FetchedModel fetch_from_store(const OpenStore& open_store,
                                            const config::UrlParts& url, const WantedModel& wanted,
                                            const FetchOptions& options);

// Adds what the cache has of that model, and asks the store nothing.
void find_cached_from_store(const OpenStore& open_store, const config::UrlParts& url,
                            const FetchOptions& options, CachedModel& found);

}  // namespace tokserve::sources

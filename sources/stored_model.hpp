#pragma once

#include <string_view>

#include "config/source_address.hpp"
#include "sources/file_store.hpp"
#include "sources/model_source.hpp"

namespace tokserve::sources {

// Fetches the model at `url`, whose folder `store` is, with one GET for each file that it may have.
[[nodiscard]] FetchedModel fetch_from_store(FileStore& store, const config::UrlParts& url,
                                            std::string_view pin, const FetchOptions& options);

}  // namespace tokserve::sources

#pragma once

#include <memory>

#include "config/source_address.hpp"
#include "sources/file_store.hpp"
#include "sources/http_client.hpp"

namespace tokserve::sources {

// The folder of an https:// or http:// address. Every file is asked for with its password and
// query.
[[nodiscard]] std::unique_ptr<FileStore> open_web_store(const config::UrlParts& url,
                                                        HttpClient& client);

}  // namespace tokserve::sources

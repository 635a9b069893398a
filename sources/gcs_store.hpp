#pragma once

#include <memory>

#include "config/source_address.hpp"
#include "sources/file_store.hpp"
#include "sources/google_credentials.hpp"
#include "sources/http_client.hpp"

namespace tokserve::sources {

// The folder of a gs:// address, on Google Cloud Storage or at STORAGE_EMULATOR_HOST.
[[nodiscard]] std::unique_ptr<FileStore> open_gcs_store(const config::UrlParts& url,
                                                        const config::Environment& environment,
                                                        HttpClient& client,
                                                        GoogleCredentials& credentials);

}  // namespace tokserve::sources

#pragma once

#include <memory>

#include "config/source_address.hpp"
#include "sources/file_store.hpp"
#include "sources/google_credentials.hpp"
#include "sources/http_client.hpp"

namespace tokserve {

// The folder of a gs:// address, on Google Cloud Storage or at STORAGE_EMULATOR_HOST.
[[nodiscard]] std::unique_ptr<FileStore> open_gcs_store(const UrlParts& url,
                                                        const Environment& environment,
                                                        HttpClient& client,
                                                        GoogleCredentials& credentials);

}  // namespace tokserve

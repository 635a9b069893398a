#pragma once

#include <memory>

#include "config/source_address.hpp"
#include "core/sources/file_store.hpp"
#include "core/sources/google_credentials.hpp"
#include "core/sources/http_client.hpp"

namespace tokserve {

// The folder of a gs:// address, on Google Cloud Storage or at STORAGE_EMULATOR_HOST.
[[nodiscard]] std::unique_ptr<FileStore> open_gcs_store(const UrlParts& url,
                                                        const Environment& environment,
                                                        HttpClient& client,
                                                        GoogleCredentials& credentials);

}  // namespace tokserve

#pragma once

#include <string>

#include "sources/fetched_once.hpp"
#include "sources/http_client.hpp"

namespace tokserve::sources {

struct GoogleToken {
  std::string value;               // Empty for an anonymous caller.
  std::string origin;              // For messages: a variable, a file or the metadata server.
  std::string quota_project = {};  // The project that the requests count against, or empty.
};

// Finds credentials where Google's own libraries look, and trades them for an access token, once.
// Any thread may call it. The environment and the client must outlive it.
class GoogleCredentials {
 public:
  GoogleCredentials(const config::Environment& environment, HttpClient& client)
      : environment_(environment), client_(client) {}

  // Throws TransferError, or LoadError if the credentials are unusable or rejected.
  [[nodiscard]] GoogleToken token(const DownloadLimits& limits);

 private:
  [[nodiscard]] GoogleToken find_token(const DownloadLimits& limits) const;
  [[nodiscard]] GoogleToken token_for_file(const std::string& path,
                                           const DownloadLimits& limits) const;
  [[nodiscard]] GoogleToken token_of_workload(const DownloadLimits& limits) const;

  const config::Environment& environment_;
  HttpClient& client_;
  FetchedOnce<GoogleToken> token_;
};

}  // namespace tokserve::sources

#pragma once

#include <string>

#include "sources/fetched_once.hpp"
#include "sources/http_client.hpp"

namespace tokserve::sources {

struct AwsKeys {
  std::string id;  // Empty for an anonymous caller.
  std::string secret;
  std::string session_token;
  std::string role = {};  // For messages: whose they are. Empty if they stand in variables.
};

// Finds keys in the order of Amazon's SDKs: in variables, for a web identity, or from the
// container's agent. It does so once, since they outlast a round of loading.
// Any thread may call it. The environment and the client must outlive it.
class AwsCredentials {
 public:
  AwsCredentials(const config::Environment& environment, HttpClient& client)
      : environment_(environment), client_(client) {}

  // Throws TransferError, or LoadError if the credentials are unusable or rejected.
  [[nodiscard]] AwsKeys keys(const DownloadLimits& limits) {
    return keys_.get(limits, [&] { return find_keys(limits); });
  }

 private:
  [[nodiscard]] AwsKeys find_keys(const DownloadLimits& limits) const;
  [[nodiscard]] AwsKeys keys_of_web_identity(const DownloadLimits& limits) const;
  [[nodiscard]] AwsKeys keys_of_container(const std::string& url,
                                          const DownloadLimits& limits) const;

  const config::Environment& environment_;
  HttpClient& client_;
  FetchedOnce<AwsKeys> keys_;
};

}  // namespace tokserve::sources

#pragma once

#include <string>
#include <vector>

#include "sources/download_limits.hpp"
#include "sources/listings.hpp"
#include "sources/wanted_file.hpp"
#include "sources/web_request.hpp"

namespace tokserve::sources {

// A model's folder on a web server or in a bucket. One thread at a time.
class FileStore {
 public:
  virtual ~FileStore() = default;

  // Tells this store from any other, whatever the credentials. It is never shown or stored.
  [[nodiscard]] virtual std::string identity() const = 0;

  // The answers, in order. Throws TransferError, or LoadError if the credentials are unusable.
  [[nodiscard]] virtual std::vector<WebAnswer> get(const std::vector<WantedFile>& files,
                                                   const DownloadLimits& limits) = 0;

  // Nothing if the store does not tell this caller. Call get() first. Throws TransferError.
  [[nodiscard]] virtual Listing list(const DownloadLimits& limits) = 0;

  // Whether this refusal is also how the store answers for a file that is not there, as buckets do
  // to a caller who may read but not list.
  [[nodiscard]] virtual bool may_mean_absent(const WebAnswer& answer) const = 0;

  // What to do about a refusal other than 404, or empty if there is no advice.
  [[nodiscard]] virtual std::string explain_refusal(const WebAnswer& answer) const = 0;
};

}  // namespace tokserve::sources

#pragma once

#include <condition_variable>
#include <iosfwd>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <vector>

#include "config/environment.hpp"
#include "sources/download_limits.hpp"
#include "sources/web_request.hpp"

namespace tokserve::sources {

class TransferLoop;

// No usable answer arrived, so nothing is known of the file, not even whether it exists.
class TransferError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class DownloadCancelled : public std::runtime_error {
 public:
  DownloadCancelled() : std::runtime_error("the download was cancelled") {}
};

// Sends requests over connections that it keeps. Any thread may call it.
// libcurl and TLS are not set up before the first request.
class HttpClient {
 public:
  // The environment must outlive it. `progress` is a terminal, or null.
  HttpClient(const config::Environment& environment, std::ostream* progress);
  ~HttpClient();

  // Sends all side by side, and returns their answers in order. After 408, 429, 5xx or a broken
  // transfer it asks again, within the limits, and then throws TransferError.
  [[nodiscard]] std::vector<WebAnswer> send_all(std::vector<WebRequest> requests,
                                                const DownloadLimits& limits);
  [[nodiscard]] WebAnswer send(WebRequest request, const DownloadLimits& limits);

  // Calls that are under way, and all later ones, throw DownloadCancelled at once.
  void cancel() noexcept;

 private:
  TransferLoop& loop();
  void sleep_unless_cancelled(std::chrono::milliseconds pause);

  const config::Environment& environment_;
  std::ostream* progress_;
  std::mutex mutex_;
  std::condition_variable cancelled_;
  bool is_cancelled_ = false;
  std::unique_ptr<TransferLoop> loop_;
};

}  // namespace tokserve::sources

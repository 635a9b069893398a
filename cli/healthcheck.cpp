#include <curl/curl.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>

#include "cli/commands.hpp"
#include "config/read_settings.hpp"

namespace tokserve {
namespace {

constexpr long kTimeoutMilliseconds = 3000;
constexpr long kOk = 200;

// Where a server that listens on `host` is reached from its own machine.
std::string url_host(const std::string& host) {
  if (host == "0.0.0.0") return "127.0.0.1";
  if (host == "::") return "[::1]";
  return host.find(':') == std::string::npos ? host : '[' + host + ']';
}

}  // namespace

int healthcheck_command(std::span<const std::string> flags) {
  const Settings settings = read_settings(flags);
  const std::string url =
      "http://" + url_host(settings.host) + ':' + std::to_string(settings.port) + "/ready";

  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 &curl_easy_cleanup);
  if (!curl) throw std::runtime_error("libcurl cannot start");
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_NOBODY, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT_MS, kTimeoutMilliseconds);
  curl_easy_setopt(curl.get(), CURLOPT_PROXY, "");  // One that is set is meant for downloads.
  if (const CURLcode result = curl_easy_perform(curl.get()); result != CURLE_OK) {
    throw std::runtime_error(url + ": " + curl_easy_strerror(result));
  }

  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status != kOk) throw std::runtime_error(url + " answered " + std::to_string(status));
  return EXIT_SUCCESS;
}

}  // namespace tokserve

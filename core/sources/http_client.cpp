#include "core/sources/http_client.hpp"

#include <curl/curl.h>

#include <array>
#include <new>

#include "config/settings.hpp"
#include "config/values.hpp"

namespace tokserve {
namespace {

constexpr long kConnectSeconds = 10;
constexpr long kStallSeconds = 60;
constexpr long kMostRedirects = 10;
// The largest published tokenizers are some 35 MB.
constexpr std::size_t kMostBytes = 512 * kMiB;

// libcurl stops a transfer whose callback takes less than it was given.
std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, void* context) {
  std::string& body = static_cast<HttpClient::Answer*>(context)->body;
  if (body.size() + size > kMostBytes) return 0;
  body.append(data, size);
  return size;
}

std::size_t on_header(char* data, std::size_t /*one*/, std::size_t size, void* context) {
  const std::string_view line(data, size);
  if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    static_cast<HttpClient::Answer*>(context)->headers.emplace(lower_case(line.substr(0, colon)),
                                                               trimmed(line.substr(colon + 1)));
  }
  return size;
}

}  // namespace

std::string HttpClient::Answer::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string() : found->second;
}

HttpClient::HttpClient(const Environment& environment, const std::string& bearer_token)
    : handle_(curl_easy_init(), curl_easy_cleanup) {
  CURL* const curl = handle_.get();
  if (curl == nullptr) throw std::bad_alloc();
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "tokserve");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, kMostRedirects);
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kStallSeconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
  if (!bearer_token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, bearer_token.c_str());
  }
  // The library reads the proxy variables by itself, but not these. The later one wins.
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    if (const auto path = environment.get(variable)) {
      curl_easy_setopt(curl, CURLOPT_CAINFO, path->c_str());
    }
  }
}

HttpClient::Answer HttpClient::send(Method method, const std::string& url) {
  CURL* const curl = handle_.get();
  Answer answer;
  std::array<char, CURL_ERROR_SIZE> detail{};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, method == Method::kHead ? CURLOPT_NOBODY : CURLOPT_HTTPGET, 1L);
  curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR,
                   url.starts_with("https:") ? "https" : "http,https");
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &answer);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail.data());
  const CURLcode result = curl_easy_perform(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, nullptr);

  if (result == CURLE_WRITE_ERROR) {
    throw TransferError("the answer is larger than " + format_size(kMostBytes));
  }
  if (result != CURLE_OK) {
    throw TransferError(detail.front() != '\0' ? detail.data() : curl_easy_strerror(result));
  }
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer.status);
  return answer;
}

std::string escape_segment(const std::string& segment) {
  const std::unique_ptr<char, void (*)(void*)> escaped(
      curl_easy_escape(nullptr, segment.c_str(), 0), curl_free);
  if (!escaped) throw std::bad_alloc();
  return escaped.get();
}

}  // namespace tokserve

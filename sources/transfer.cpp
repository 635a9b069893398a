#include "sources/transfer.hpp"

#include <algorithm>
#include <filesystem>
#include <new>
#include <system_error>
#include <utility>

#include "config/values.hpp"
#include "sources/sha256.hpp"
#include "sources/snapshot.hpp"
#include "sources/web_text.hpp"
#include "tokenizers/formats/file_head.hpp"

namespace tokserve::sources {
namespace {

constexpr long kMostRedirects = 10;
constexpr long kSilentBytesPerSecond = 100;
constexpr long kReceiveBufferBytes = 256L * 1024;

std::size_t count_of(CURL* curl, CURLINFO what) noexcept {
  curl_off_t count = 0;
  curl_easy_getinfo(curl, what, &count);
  return count > 0 ? static_cast<std::size_t>(count) : 0;
}

bool is_lasting_result(CURLcode result) {
  switch (result) {
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_TOO_MANY_REDIRECTS:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_WRITE_ERROR: return true;
    default: return false;
  }
}

bool names_compression(const std::string& encodings) {
  return std::ranges::any_of(std::array{"gzip", "deflate", "br", "zstd"},
                             [names = config::lower_case(encodings)](const char* name) {
                               return names.find(name) != std::string::npos;
                             });
}

}  // namespace

template <typename Value>
void Transfer::set(CURLoption option, Value value) {
  curl_easy_setopt(handle(), option, value);
}

Transfer::Transfer(const WebRequest& request, const DownloadLimits& limits,
                   const config::Environment& environment)
    : most_bytes_(limits.file_bytes),
      stops_after_head_(request.stops_after_head),
      headers_(nullptr, curl_slist_free_all),
      handle_(curl_easy_init(), curl_easy_cleanup) {
  if (!handle_) throw std::bad_alloc();
  set(CURLOPT_USERAGENT, "tokserve");
  set(CURLOPT_NOSIGNAL, 1L);
  if (!request.ignores_encoding) set(CURLOPT_ACCEPT_ENCODING, "");
  set(CURLOPT_BUFFERSIZE, kReceiveBufferBytes);
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_HEADERFUNCTION, on_header);
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_WRITEFUNCTION, on_body);
  set(CURLOPT_WRITEDATA, this);

  set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(limits.silence.count()));
  set(CURLOPT_LOW_SPEED_LIMIT, kSilentBytesPerSecond);
  set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(limits.silence.count()));
  set(CURLOPT_TIMEOUT, static_cast<long>(limits.whole_file.count()));
  // Else a name lookup that hangs is waited for past its time limit, and holds up all transfers.
  set(CURLOPT_QUICK_EXIT, 1L);

  if (request.is_head) set(CURLOPT_NOBODY, 1L);
  if (!request.form.empty()) set(CURLOPT_COPYPOSTFIELDS, request.form.c_str());
  set_route(request);
  set_certificates(request, environment);
  set_credentials(request);
  for (const std::string& line : request.headers) add_header(line);
  set(CURLOPT_HTTPHEADER, headers_.get());
}

void Transfer::set_route(const WebRequest& request) {
  const bool is_secure = request.url.starts_with("https:");
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, is_secure ? "https" : "http,https");
  // libcurl would hand a session token or a form on to any host.
  const bool follows = request.follows_redirects && !request.signing && request.form.empty();
  set(CURLOPT_FOLLOWLOCATION, follows ? 1L : 0L);
  set(CURLOPT_MAXREDIRS, kMostRedirects);
  if (request.skips_proxy) set(CURLOPT_NOPROXY, "*");
  if (request.avoids_http2) {
    set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  } else if (is_secure) {
    // The first handshake tells whether one connection can carry all the files.
    set(CURLOPT_PIPEWAIT, 1L);
  }
}

// libcurl reads the proxy variables by itself, but not these.
void Transfer::set_certificates(const WebRequest& request, const config::Environment& environment) {
  std::string bundle = request.ca_bundle;
  for (const char* variable : {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (bundle.empty()) bundle = environment.get(variable).value_or("");
  }
  if (std::error_code ignored; std::filesystem::is_directory(bundle, ignored)) {
    set(CURLOPT_CAINFO, static_cast<const char*>(nullptr));
    set(CURLOPT_CAPATH, bundle.c_str());
    return;
  }
  if (!bundle.empty()) set(CURLOPT_CAINFO, bundle.c_str());
  // With a folder as well, as it has by default, libcurl parses the bundle for each connection.
  const auto folder = bundle.empty() ? environment.get("SSL_CERT_DIR") : std::nullopt;
  set(CURLOPT_CAPATH, folder ? folder->c_str() : nullptr);
}

void Transfer::set_credentials(const WebRequest& request) {
  if (!request.bearer_token.empty()) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, request.bearer_token.c_str());
  }
  if (const auto& signing = request.signing) {
    set(CURLOPT_AWS_SIGV4, ("aws:amz:" + signing->region + ":s3").c_str());
    set(CURLOPT_USERNAME, signing->key_id.c_str());
    set(CURLOPT_PASSWORD, signing->secret.c_str());
    // S3 demands this header, which libcurl 7 does not add.
    add_header("x-amz-content-sha256: " + sha256_hex(""));
    if (!signing->session_token.empty()) {
      add_header("x-amz-security-token: " + signing->session_token);
    }
  }
}

void Transfer::add_header(const std::string& line) {
  curl_slist* const list = curl_slist_append(headers_.get(), line.c_str());
  if (list == nullptr) throw std::bad_alloc();
  if (!headers_) headers_.reset(list);
}

std::size_t Transfer::on_header(char* data, std::size_t /*one*/, std::size_t size, void* self) {
  WebAnswer& answer = static_cast<Transfer*>(self)->answer_;
  const std::string_view line(data, size);
  if (line.starts_with("HTTP/")) {
    answer.earlier_headers.merge(std::exchange(answer.headers, {}));
  } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    answer.headers.emplace(config::lower_case(line.substr(0, colon)),
                           config::trimmed(line.substr(colon + 1)));
  }
  return size;
}

// libcurl stops a transfer whose callback takes less than it was given.
std::size_t Transfer::on_body(char* data, std::size_t /*one*/, std::size_t size, void* self) {
  try {
    return static_cast<Transfer*>(self)->append_to_body({data, size}) ? size : 0;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

// Returns whether to go on.
bool Transfer::append_to_body(std::string_view data) {
  std::string& body = answer_.body;
  if (body.size() < tokenizers::kTellingBytes) {
    const std::string_view start = data.substr(0, tokenizers::kTellingBytes - body.size());
    body += start;
    data.remove_prefix(start.size());
    if (body.size() < tokenizers::kTellingBytes) return true;
  }
  const bool is_head = brings_head();
  const std::size_t needed = std::max(body.size() + data.size(), is_head ? 0 : expected_bytes());
  if (needed > most_bytes_) return false;
  // Unless the length was announced, the string's own doubling takes over.
  if (body.capacity() < needed + kSpareContentBytes) body.reserve(needed + kSpareContentBytes);
  body += data;
  if (!is_head || body.size() < next_look_at_head_) return true;
  const std::size_t missing = tokenizers::cut_to_head(body);
  next_look_at_head_ = body.size() + missing;
  has_whole_head_ = missing == 0;
  return !has_whole_head_;
}

bool Transfer::brings_head() const {
  long status = 0;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
  return stops_after_head_ && status == 200 && tokenizers::has_head(answer_.body);
}

std::size_t Transfer::received_bytes() const noexcept {
  return count_of(handle(), CURLINFO_SIZE_DOWNLOAD_T);
}

std::size_t Transfer::expected_bytes() const noexcept {
  return count_of(handle(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
}

WebAnswer Transfer::take_answer(CURLcode code) {
  // The head may have become whole since the last look, and what failed after it does not matter.
  if (has_whole_head_ || (brings_head() && tokenizers::cut_to_head(answer_.body) == 0))
    code = CURLE_OK;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &answer_.status);
  answer_.retry_after = std::chrono::seconds(count_of(handle(), CURLINFO_RETRY_AFTER));
  if (answer_.status == 429) {
    answer_.retry_after =
        std::max(answer_.retry_after, rate_limit_wait(answer_.header("ratelimit")));
  }
  answer_.is_lasting = is_lasting_result(code);
  answer_.has_unknown_encoding =
      code == CURLE_BAD_CONTENT_ENCODING && !names_compression(answer_.header("content-encoding"));
  if (code == CURLE_WRITE_ERROR) {
    answer_.fault = "it is too large; the limit is " + config::format_size(most_bytes_);
  } else if (code != CURLE_OK) {
    // Some details quote a URL, such as the proxy's, with its password or query.
    const std::string_view detail = detail_.data();
    const bool is_safe = !detail.empty() && detail.find_first_of("@?") == std::string_view::npos;
    answer_.fault = is_safe ? config::trimmed(detail) : curl_easy_strerror(code);
  }
  return std::move(answer_);
}

}  // namespace tokserve::sources

#include "sources/web_store.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

#include "config/values.hpp"

namespace tokserve::sources {
namespace {

// Those of the signed URLs of S3, CloudFront, Google and Azure.
bool is_signature_parameter(std::string_view parameter) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"awsaccesskeyid", "expires", "googleaccessid", "key-pair-id", "policy", "se", "sig",
       "signature", "ske", "skt", "st", "token"});
  const std::string name = config::lower_case(parameter.substr(0, parameter.find('=')));
  return name.starts_with("x-amz-") || name.starts_with("x-goog-") ||
         std::ranges::find(kNames, name) != kNames.end();
}

// As a browser does with what is typed into it.
std::string with_spaces_escaped(std::string url) {
  for (std::size_t at = 0; (at = url.find(' ', at)) != std::string::npos;)
    url.replace(at, 1, "%20");
  return url;
}

class WebStore final : public FileStore {
 public:
  WebStore(config::UrlParts url, HttpClient& client) : url_(std::move(url)), client_(client) {}

  // A link that is signed anew finds its cached copy, but one to another version does not.
  [[nodiscard]] std::string identity() const override {
    std::string identity = url_.host;
    std::istringstream query(url_.query);
    for (std::string parameter; std::getline(query, parameter, '&');) {
      if (!is_signature_parameter(parameter)) identity.append("&").append(parameter);
    }
    return identity;
  }

  std::vector<WebAnswer> get(const std::vector<WantedFile>& files,
                             const DownloadLimits& limits) override {
    std::vector<WebRequest> requests;
    requests.reserve(files.size());
    for (const WantedFile& file : files) requests.push_back(file.request(url_of(file.name)));
    return client_.send_all(std::move(requests), limits);
  }

  Listing list(const DownloadLimits& limits) override {
    const WebAnswer answer = client_.send({.url = url_of(""), .subject = "its index"}, limits);
    return answer.status == 200 ? read_index_page(answer.body) : std::nullopt;
  }

  // The server may be a bucket, and a link may be signed for one file alone.
  [[nodiscard]] bool may_mean_absent(const WebAnswer& answer) const override {
    return answer.status == 403 || (answer.status == 401 && !url_.query.empty());
  }

  [[nodiscard]] std::string explain_refusal(const WebAnswer& answer) const override {
    if (answer.status != 401 && answer.status != 403) return {};
    if (!url_.query.empty()) return "not authorised: the link may have expired; sign a new one";
    if (!url_.user.empty()) return "not authorised: check the user and password in the address";
    return "not authorised: check the address, and give a signed link or USER:PASSWORD@ in it";
  }

 private:
  [[nodiscard]] std::string url_of(const std::string& name) const {
    return with_spaces_escaped(url_.scheme + "://" + (url_.user.empty() ? "" : url_.user + "@") +
                               url_.host + "/" + url_.folder + name +
                               (url_.query.empty() ? "" : "?" + url_.query));
  }

  config::UrlParts url_;
  HttpClient& client_;
};

}  // namespace

std::unique_ptr<FileStore> open_web_store(const config::UrlParts& url, HttpClient& client) {
  return std::make_unique<WebStore>(url, client);
}

}  // namespace tokserve::sources

#include "sources/gcs_store.hpp"

#include <utility>

#include "config/values.hpp"
#include "sources/variables.hpp"
#include "sources/web_text.hpp"

namespace tokserve::sources {
namespace {

// Google reports some of its limits with 403, which must not pass for a missing file.
bool is_over_quota(const WebAnswer& answer) {
  if (answer.status != 403) return false;
  const std::string body = config::lower_case(answer.body);
  return body.find("limitexceeded") != std::string::npos ||
         body.find("quotaexceeded") != std::string::npos ||
         body.find("limit exceeded") != std::string::npos ||
         body.find("quota exceeded") != std::string::npos;
}

class GcsStore final : public FileStore {
 public:
  GcsStore(config::UrlParts url, const config::Environment& environment, HttpClient& client,
           GoogleCredentials& credentials)
      : url_(std::move(url)),
        endpoint_(endpoint_in(environment, "STORAGE_EMULATOR_HOST", "http")
                      .value_or("https://storage.googleapis.com")),
        client_(client),
        credentials_(credentials) {}

  [[nodiscard]] std::string identity() const override { return endpoint_ + "/" + url_.host; }

  std::vector<WebAnswer> get(const std::vector<WantedFile>& files,
                             const DownloadLimits& limits) override {
    token_ = credentials_.token(limits);
    std::vector<WebRequest> requests;
    requests.reserve(files.size());
    for (const WantedFile& file : files) {
      requests.push_back(with_token(file.request(
          objects_url() + "/" + escape_segment(url_.folder + file.name) + "?alt=media")));
    }
    return client_.send_all(std::move(requests), limits);
  }

  Listing list(const DownloadLimits& limits) override {
    const std::string url = objects_url() + "?delimiter=%2F&prefix=" + escape_segment(url_.folder);
    const WebAnswer answer =
        client_.send(with_token({.url = url, .subject = "its listing"}), limits);
    return answer.status == 200 ? read_gcs_listing(answer.body, url_.folder) : std::nullopt;
  }

  // An anonymous caller gets 401 where others get 403.
  [[nodiscard]] bool may_mean_absent(const WebAnswer& answer) const override {
    return answer.status == 403 || (answer.status == 401 && token_.value.empty());
  }

  [[nodiscard]] std::string explain_refusal(const WebAnswer& answer) const override {
    if (answer.status != 401 && answer.status != 403) return {};
    if (token_.value.empty()) {
      return "not authorised: no credentials were found; check the address, and unless the bucket "
             "is public, set GOOGLE_APPLICATION_CREDENTIALS or run gcloud auth "
             "application-default login";
    }
    if (answer.status == 401) {
      return "not authorised: the token from " + token_.origin + " is rejected; renew it";
    }
    return "not authorised: check the address, and give the account from " + token_.origin +
           " the role Storage Object Viewer on the bucket" +
           (token_.quota_project.empty()
                ? ""
                : ", and Service Usage Consumer on the quota project " + token_.quota_project);
  }

 private:
  [[nodiscard]] std::string objects_url() const {
    return endpoint_ + "/storage/v1/b/" + url_.host + "/o";
  }

  [[nodiscard]] WebRequest with_token(WebRequest request) const {
    request.bearer_token = token_.value;
    if (!token_.quota_project.empty()) {
      request.headers.push_back("x-goog-user-project: " + token_.quota_project);
    }
    request.find_fault = [usual = std::move(request.find_fault)](const WebAnswer& answer) {
      if (is_over_quota(answer)) return std::string("a quota is exceeded");
      return usual ? usual(answer) : std::string();
    };
    return request;
  }

  config::UrlParts url_;
  std::string endpoint_;
  HttpClient& client_;
  GoogleCredentials& credentials_;
  GoogleToken token_;
};

}  // namespace

std::unique_ptr<FileStore> open_gcs_store(const config::UrlParts& url,
                                          const config::Environment& environment,
                                          HttpClient& client, GoogleCredentials& credentials) {
  return std::make_unique<GcsStore>(url, environment, client, credentials);
}

}  // namespace tokserve::sources

#include "sources/s3_store.hpp"

#include <utility>

#include "sources/aws_settings.hpp"
#include "sources/variables.hpp"
#include "sources/web_text.hpp"

namespace tokserve::sources {
namespace {

// Only single words are taken from an error's XML, since the rest of it quotes the credentials.
std::string word_in(const WebAnswer& answer, const std::string& element) {
  std::string word = answer.status < 300 ? "" : xml_text(answer.body, element);
  return is_plain_word(word) ? word : std::string();
}

// The bucket's region, if this is how S3 answers a request made or signed for another.
std::string region_named_by(const WebAnswer& answer) {
  if (answer.status != 301 && answer.status != 307 && answer.status != 400) return {};
  const std::string region = answer.header("x-amz-bucket-region");
  return is_plain_word(region) ? region : word_in(answer, "Region");
}

class S3Store final : public FileStore {
 public:
  S3Store(config::UrlParts url, const config::Environment& environment, HttpClient& client,
          AwsCredentials& credentials)
      : url_(std::move(url)),
        client_(client),
        credentials_(credentials),
        region_(aws_region(environment)),
        endpoint_(aws_endpoint(environment, "S3")),
        ca_bundle_(line_in(environment, "AWS_CA_BUNDLE")) {}

  [[nodiscard]] std::string identity() const override {
    return endpoint_.value_or("") + "/" + url_.host;
  }

  std::vector<WebAnswer> get(const std::vector<WantedFile>& files,
                             const DownloadLimits& limits) override {
    keys_ = credentials_.keys(limits);
    std::vector<WebAnswer> answers = client_.send_all(requests_for(files), limits);
    const std::string region = region_named_by(answers.front());
    if (region.empty() || region == region_) return answers;
    region_ = region;
    return client_.send_all(requests_for(files), limits);
  }

  Listing list(const DownloadLimits& limits) override {
    // libcurl 7 signs the query as it is given too, so its keys are in order.
    const std::string url =
        bucket_url() + "/?delimiter=%2F&list-type=2&prefix=" + escape_segment(url_.folder);
    const WebAnswer answer =
        client_.send(with_keys({.url = url, .subject = "its listing"}), limits);
    return answer.status == 200 ? read_s3_listing(answer.body, url_.folder) : std::nullopt;
  }

  [[nodiscard]] bool may_mean_absent(const WebAnswer& answer) const override {
    const std::string code = word_in(answer, "Code");
    return answer.status == 403 && (code.empty() || code == "AccessDenied");
  }

  [[nodiscard]] std::string explain_refusal(const WebAnswer& answer) const override {
    const std::string code = word_in(answer, "Code");
    const std::string advice = advise(answer.status, code);
    return code.empty() ? advice : advice + (advice.empty() ? "" : "; ") + "S3 says " + code;
  }

 private:
  [[nodiscard]] std::string bucket_url() const {
    return endpoint_ ? *endpoint_ + "/" + url_.host : amazon_bucket_url(url_.host, region_);
  }

  [[nodiscard]] WebRequest with_keys(WebRequest request) const {
    if (!keys_.id.empty())
      request.signing = AwsSigning{keys_.id, keys_.secret, keys_.session_token, region_};
    request.ca_bundle = ca_bundle_;
    request.find_fault = [usual = std::move(request.find_fault)](const WebAnswer& answer) {
      // The one passing fault that comes as a 400.
      if (word_in(answer, "Code") == "RequestTimeout") return std::string("RequestTimeout");
      return usual ? usual(answer) : std::string();
    };
    return request;
  }

  [[nodiscard]] std::vector<WebRequest> requests_for(const std::vector<WantedFile>& files) const {
    std::vector<WebRequest> requests;
    requests.reserve(files.size());
    for (const WantedFile& file : files) {
      // libcurl 7 signs a path as it is given, so it must be in S3's canonical form already.
      requests.push_back(
          with_keys(file.request(bucket_url() + escape_path("/" + url_.folder + file.name))));
    }
    return requests;
  }

  [[nodiscard]] std::string advise(long status, const std::string& code) const {
    if (code == "RequestTimeTooSkewed") return "not authorised: set this machine's clock right";
    if (code == "InvalidObjectState") return "the object is archived; restore it";
    if (!keys_.role.empty() && (status == 401 || status == 403)) {
      return "not authorised: check the address, and that " + keys_.role +
             " has s3:GetObject on it";
    }
    if (code == "InvalidAccessKeyId") return "not authorised: check AWS_ACCESS_KEY_ID";
    if (code == "SignatureDoesNotMatch") return "not authorised: check AWS_SECRET_ACCESS_KEY";
    if (code == "ExpiredToken" || code == "InvalidToken") {
      return "not authorised: renew AWS_SESSION_TOKEN and its keys";
    }
    if (status / 100 == 3 || code == "AuthorizationHeaderMalformed") {
      return "the bucket is served elsewhere; check AWS_REGION and AWS_ENDPOINT_URL";
    }
    if (status != 401 && status != 403) return {};
    return keys_.id.empty()
               ? "not authorised: check the address, and unless the bucket is public, set "
                 "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY (profiles and EC2 roles are not read)"
               : "not authorised: check the address, and that the keys have s3:GetObject on it";
  }

  config::UrlParts url_;
  HttpClient& client_;
  AwsCredentials& credentials_;
  AwsKeys keys_;
  std::string region_;
  std::optional<std::string> endpoint_;
  std::string ca_bundle_;
};

}  // namespace

std::unique_ptr<FileStore> open_s3_store(const config::UrlParts& url,
                                         const config::Environment& environment, HttpClient& client,
                                         AwsCredentials& credentials) {
  return std::make_unique<S3Store>(url, environment, client, credentials);
}

std::string amazon_bucket_url(const std::string& bucket, const std::string& region) {
  const std::string host = amazon_host("s3", region);
  // Amazon's certificates cover one label before the host, so a name with dots goes in the path.
  const bool is_label =
      bucket.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
  return "https://" + (is_label ? bucket + "." + host : host + "/" + bucket);
}

}  // namespace tokserve::sources

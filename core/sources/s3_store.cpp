#include "core/sources/s3_store.hpp"

#include <utility>

#include "core/sources/variables.hpp"
#include "core/sources/web_text.hpp"
#include "tokenizers/errors.hpp"

namespace tokserve {
namespace {

// Only single words are taken from an error's XML, since the rest of it quotes the credentials.
std::string word_in(const WebAnswer& answer, const std::string& element) {
  const std::string tag = "<" + element + ">";
  const std::size_t found = answer.body.find(tag);
  if (answer.status < 300 || found == std::string::npos) return {};
  const std::size_t start = found + tag.size();
  std::string word = answer.body.substr(start, answer.body.find('<', start) - start);
  return is_plain_word(word) ? word : std::string();
}

// The bucket's region, if this is how S3 answers a request made or signed for another.
std::string region_named_by(const WebAnswer& answer) {
  if (answer.status != 301 && answer.status != 307 && answer.status != 400) return {};
  const std::string region = answer.header("x-amz-bucket-region");
  return is_plain_word(region) ? region : word_in(answer, "Region");
}

AwsSigning read_aws_variables(const Environment& environment) {
  AwsSigning signing{line_in(environment, "AWS_ACCESS_KEY_ID"),
                     line_in(environment, "AWS_SECRET_ACCESS_KEY"),
                     line_in(environment, "AWS_SESSION_TOKEN"), "us-east-1"};
  if (signing.key_id.empty() != signing.secret.empty()) {
    throw LoadError("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither");
  }
  for (const std::string variable : {"AWS_DEFAULT_REGION", "AWS_REGION"}) {  // The later one wins.
    const std::string region = line_in(environment, variable);
    if (region.empty()) continue;
    if (!is_plain_word(region)) throw LoadError(variable + " must be a name such as eu-west-1");
    signing.region = region;
  }
  return signing;
}

class S3Store final : public FileStore {
 public:
  S3Store(UrlParts url, const Environment& environment, HttpClient& client)
      : url_(std::move(url)),
        client_(client),
        signing_(read_aws_variables(environment)),
        endpoint_(endpoint_in(environment, "AWS_ENDPOINT_URL_S3", "https")),
        ca_bundle_(line_in(environment, "AWS_CA_BUNDLE")) {
    if (!endpoint_) endpoint_ = endpoint_in(environment, "AWS_ENDPOINT_URL", "https");
  }

  [[nodiscard]] std::string identity() const override {
    return endpoint_.value_or("") + "/" + url_.host;
  }

  std::vector<WebAnswer> get(const std::vector<WantedFile>& files,
                             const DownloadLimits& limits) override {
    std::vector<WebAnswer> answers = client_.send_all(requests_for(files), limits);
    const std::string region = region_named_by(answers.front());
    if (region.empty() || region == signing_.region) return answers;
    signing_.region = region;
    return client_.send_all(requests_for(files), limits);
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
  [[nodiscard]] std::vector<WebRequest> requests_for(const std::vector<WantedFile>& files) const {
    const std::string bucket =
        endpoint_ ? *endpoint_ + "/" + url_.host : amazon_bucket_url(url_.host, signing_.region);
    std::vector<WebRequest> requests;
    for (const WantedFile& file : files) {
      // libcurl 7 signs a path as it is given, so it must be in S3's canonical form already.
      WebRequest& request =
          requests.emplace_back(file.request(bucket + escape_path("/" + url_.folder + file.name)));
      if (!signing_.key_id.empty()) request.signing = signing_;
      request.ca_bundle = ca_bundle_;
      request.find_fault = [usual = std::move(request.find_fault)](const WebAnswer& answer) {
        // The one passing fault that comes as a 400.
        return word_in(answer, "Code") == "RequestTimeout" ? "RequestTimeout" : usual(answer);
      };
    }
    return requests;
  }

  [[nodiscard]] std::string advise(long status, const std::string& code) const {
    if (code == "InvalidAccessKeyId") return "not authorised: check AWS_ACCESS_KEY_ID";
    if (code == "SignatureDoesNotMatch") return "not authorised: check AWS_SECRET_ACCESS_KEY";
    if (code == "ExpiredToken" || code == "InvalidToken") {
      return "not authorised: renew AWS_SESSION_TOKEN and its keys";
    }
    if (code == "RequestTimeTooSkewed") return "not authorised: set this machine's clock right";
    if (code == "InvalidObjectState") return "the object is archived; restore it";
    if (status / 100 == 3 || code == "AuthorizationHeaderMalformed") {
      return "the bucket is served elsewhere; check AWS_REGION and AWS_ENDPOINT_URL";
    }
    if (status != 401 && status != 403) return {};
    return signing_.key_id.empty()
               ? "not authorised: check the address, and unless the bucket is public, set "
                 "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY (profiles and roles are not read)"
               : "not authorised: check the address, and that the keys have s3:GetObject on it";
  }

  UrlParts url_;
  HttpClient& client_;
  AwsSigning signing_;  // Without keys, only its region counts.
  std::optional<std::string> endpoint_;
  std::string ca_bundle_;
};

}  // namespace

std::unique_ptr<FileStore> open_s3_store(const UrlParts& url, const Environment& environment,
                                         HttpClient& client) {
  return std::make_unique<S3Store>(url, environment, client);
}

std::string amazon_bucket_url(const std::string& bucket, const std::string& region) {
  const std::string host =
      "s3." + region + (region.starts_with("cn-") ? ".amazonaws.com.cn" : ".amazonaws.com");
  // Amazon's certificates cover one label before the host, so a name with dots goes in the path.
  const bool is_label =
      bucket.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
  return "https://" + (is_label ? bucket + "." + host : host + "/" + bucket);
}

}  // namespace tokserve

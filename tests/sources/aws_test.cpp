#include <string>

#include "sources/aws_settings.hpp"
#include "tests/sources/remote.hpp"

namespace tokserve::sources {
namespace {

constexpr const char* kFullUri = "AWS_CONTAINER_CREDENTIALS_FULL_URI";
constexpr const char* kRelativeUri = "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI";

// A bucket, and a stand-in for both STS and the container's agent.
struct Pod : Remote {
  test::StandInServer issuer;
  test::TempFolder secrets;

  Pod() {
    server.answer("/bucket/a/tokenizer.json", {200, "{}"});
    issuer.answer("/", {200, R"(<AssumeRoleWithWebIdentityResponse><Credentials>
      <SessionToken>se/ss+ion=</SessionToken> <SecretAccessKey>sesame</SecretAccessKey>
      <AccessKeyId>key</AccessKeyId></Credentials></AssumeRoleWithWebIdentityResponse>)"});
    issuer.answer("/v1/credentials", {200, R"({"AccessKeyId": "key", "SecretAccessKey": "sesame",
                                               "Token": "se\/ss+ion="})"});
    set("AWS_ENDPOINT_URL_STS", issuer.url());
    set(kFullUri, issuer.url() + "/v1/credentials");
  }

  void use_web_identity() {
    set("AWS_WEB_IDENTITY_TOKEN_FILE", secrets.write("token", "open+sesame\n"));
    set("AWS_ROLE_ARN", "arn:aws:iam::1:role/reader");
  }

  // Returns the one request that got the keys for two models.
  std::string fetch_with_one_key() {
    ModelFetcher fetcher(options);
    for (int i = 0; i < 2; ++i) CHECK(fetcher.fetch("s3://bucket/a").warnings.empty());
    CHECK_THAT(server.take_requests().at(0), Contains("Credential=key/") &&
                                                 Contains("x-amz-security-token: se/ss+ion=\r\n") &&
                                                 !Contains("sesame"));
    const std::vector<std::string> requests = issuer.take_requests();
    REQUIRE(requests.size() == 1);
    return requests[0];
  }
};

TEST_CASE_METHOD(Pod, "a web identity is traded for keys", "[aws]") {
  use_web_identity();
  CHECK_THAT(fetch_with_one_key(),
             Catch::StartsWith("POST / ") && !Contains("Authorization") &&
                 Catch::EndsWith("Action=AssumeRoleWithWebIdentity&Version=2011-06-15&"
                                 "RoleArn=arn%3Aaws%3Aiam%3A%3A1%3Arole%2Freader&"
                                 "RoleSessionName=tokserve&WebIdentityToken=open%2Bsesame"));

  secrets.write("token", "rotated");
  set("AWS_ROLE_SESSION_NAME", "mine");
  CHECK_THAT(fetch_with_one_key(), Contains("RoleSessionName=mine&WebIdentityToken=rotated"));
}

TEST_CASE_METHOD(Pod, "the container's agent gives keys", "[aws]") {
  CHECK_THAT(fetch_with_one_key(),
             Catch::StartsWith("GET /v1/credentials ") && !Contains("Authorization"));
  set("AWS_CONTAINER_AUTHORIZATION_TOKEN", "Basic one");
  CHECK_THAT(fetch_with_one_key(), Contains("Authorization: Basic one\r\n"));
  set("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", secrets.write("token", "two\n"));
  CHECK_THAT(fetch_with_one_key(), Contains("Authorization: two\r\n"));
}

TEST_CASE_METHOD(Pod, "keys in variables beat those of the pod", "[aws]") {
  use_web_identity();
  set("AWS_ACCESS_KEY_ID", "given");
  set("AWS_SECRET_ACCESS_KEY", "sesame");
  CHECK(fetch("s3://bucket/a").warnings.empty());
  CHECK(count_requests_with("Credential=given/") == kFilesOfAModel);
  CHECK(issuer.take_requests().empty());
}

TEST_CASE_METHOD(Pod, "with the issuer of keys down, the cached copy serves", "[aws]") {
  if (GENERATE(false, true)) use_web_identity();
  issuer.answer_once("/", {400, "<Error><Code>IDPCommunicationError</Code></Error>"});
  issuer.answer_once("/v1/credentials", {200, R"({"AccessKeyId": "key", "Secr)"});
  CHECK(fetch("s3://bucket/a").warnings.empty());
  issuer.stop();
  CHECK_THAT(fetch("s3://bucket/a").warnings.at(0), Contains("keys") && Contains("cached copy"));
}

TEST_CASE_METHOD(Pod, "a pod whose identity fails is told why, and is not anonymous", "[aws]") {
  std::string message;
  SECTION("STS refuses") {
    use_web_identity();
    issuer.answer("/", {403, "<Code>AccessDenied</Code><Message>sesame</Message>"});
    message = "HTTP 403, AccessDenied";
  }
  SECTION("no role") {
    use_web_identity();
    set("AWS_ROLE_ARN", "");
    message = "needs AWS_ROLE_ARN";
  }
  SECTION("the token in place of its path") {
    use_web_identity();
    set("AWS_WEB_IDENTITY_TOKEN_FILE", "sesame");
    message = "AWS_WEB_IDENTITY_TOKEN_FILE must be the path";
  }
  SECTION("a token of two lines") {
    set("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", secrets.write("token", "open\nsesame"));
    message = "one line";
  }
  SECTION("the agent redirects") {
    issuer.answer("/v1/credentials", {307, "sesame", "Location: " + server.url()});
    message = "gives no keys";
  }
  CHECK_THROWS_WITH(fetch("s3://bucket/a"), Contains(message) && !Contains("sesame"));
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(Pod, "a bucket that refuses a role names it", "[aws]") {
  use_web_identity();
  server.answer_others({403});
  CHECK_THROWS_WITH(fetch("s3://bucket/b"), Contains("the role in AWS_ROLE_ARN has s3:GetObject"));
}

// These only compute strings. No test may send anything to such an address.
TEST_CASE("the addresses of STS and of the container's agent follow from the variables", "[aws]") {
  const auto with = [](const std::string& variable, const std::string& value) {
    config::Environment environment;
    environment.variables[variable] = value;
    return environment;
  };
  CHECK(sts_url({}) == "https://sts.us-east-1.amazonaws.com/");
  CHECK(sts_url(with("AWS_REGION", "cn-north-1")) == "https://sts.cn-north-1.amazonaws.com.cn/");
  CHECK(sts_url(with("AWS_ENDPOINT_URL", "http://localhost:9")) == "http://localhost:9/");

  CHECK_FALSE(container_credentials_url({}));
  CHECK(container_credentials_url(with(kRelativeUri, "/v2/a")) == "http://169.254.170.2/v2/a");
  CHECK_THROWS_WITH(container_credentials_url(with(kRelativeUri, ".example.com/")),
                    Contains("must start with /"));
  for (const char* url : {"http://169.254.170.23/v1/credentials", "http://[fd00:ec2::23]/v1",
                          "http://localhost:9", "http://[::1]:9/", "https://example.com/"}) {
    CHECK(container_credentials_url(with(kFullUri, url)) == url);
  }
  for (const char* url : {"http://example.com/", "http://127.0.0.1.example.com/", "localhost",
                          "http://127.0.0.1@example.com/", "http://192.0.2.1/"}) {
    CHECK_THROWS_WITH(container_credentials_url(with(kFullUri, url)), Contains(kFullUri));
  }
}

}  // namespace
}  // namespace tokserve::sources

#include <openssl/evp.h>
#include <openssl/pem.h>

#include <fstream>
#include <future>
#include <tuple>

#include "config/source_address.hpp"
#include "sources/s3_store.hpp"
#include "sources/sha256.hpp"
#include "tests/sources/remote.hpp"

namespace tokserve::sources {
namespace {

TEST_CASE("SHA-256 is that of the parts joined", "[sources]") {
  const std::vector<std::string_view> parts = {"a", "", "bc"};
  CHECK(sha256_hex(parts) == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_CASE("an address is shown and named without its secrets", "[addresses]") {
  const auto [source, shown, name] = GENERATE(table<std::string, std::string, std::string>({
      {"https://host/a/bert/", "https://host/a/bert", "bert"},
      {"HTTPS://me:sesame@host:8/bert?sig=a/sesame#sesame", "https://host:8/bert", "bert"},
      {"https://me:p@sesame@host", "https://host", "host"},
      {"https://[::1]/a/t.json?sesame", "https://[::1]/a/t.json", "t.json"},
      {"https://me:sesame/sesame@host/bert", "https://...", "..."},
      {"https://me:123/sesame@host/bert", "https://...", "..."},
      {"https://me:/sesame@host/bert", "https://...", "..."},
      {"https://me:123?sesame@host/bert", "https://...", "..."},
      {"https://me:a@sesame/sesame@host/bert", "https://...", "..."},
      {"https://host/bert@2?id=a@b", "https://host/bert@2", "bert@2"},
      {"https://[::1]:8/bert@2", "https://[::1]:8/bert@2", "bert@2"},
      {"https://host:8/bert%402", "https://host:8/bert%402", "bert%402"},
      {"s3://key:sesame/sesame@bucket/bert", "s3://...", "..."},
      {"s3://bucket/bert?sesame", "s3://bucket/bert", "bert"},
      {"gs://bucket/a b/c#1", "gs://bucket/a b/c#1", "c#1"},
  }));
  CHECK(config::without_secrets(source) == shown);
  CHECK(config::parse_source(source).default_name() == name);
}

TEST_CASE_METHOD(Remote, "an address that cannot be used is refused unquoted", "[addresses]") {
  const std::string source = GENERATE(as<std::string>{}, "ftp://me:sesame@", "s3://key:sesame@",
                                      "gs:///", "http://127.0.0.1:sesame/a@", ":///") +
                             server.url().substr(7);
  CHECK_THROWS_WITH(fetch(source), Contains("address") && !Contains("sesame"));
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(Remote, "a password that passes for a port and a path is sent nowhere",
                 "[addresses]") {
  CHECK_THROWS_WITH(fetch(server.url() + "/sesame@host/bert"),
                    Contains("%40") && !Contains("sesame"));
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(Remote, "a file's address brings the config files beside it", "[web]") {
  server.answer("/my%20models/other.json", {200, "{}"});
  server.answer("/my%20models/config.json", {200, "{ }"});
  const FetchedModel model = fetch(server.url() + "/my models/other.json");
  CHECK(model.files.contents() == std::vector<std::string_view>{"{}", "{ }"});
  CHECK(model.files.tokenizer.name == model.source);
  CHECK(model.warnings.empty());
  CHECK_THROWS_WITH(fetch(server.url() + "/my models/none.json"), Contains("not found"));
}

TEST_CASE_METHOD(Remote, "only files that have changed are downloaded again", "[web]") {
  const std::string first = tokenizer_of_word("a");
  server.answer("/tokenizer.json", {200, first, "ETag: \"1\""});
  server.answer("/config.json", {200, "{}", "ETag: \"1\""});
  CHECK(fetch(server.url()).files.contents().size() == 2);
  CHECK(std::filesystem::exists(cache.path() / "http" /
                                sha256_hex(server.url().substr(7) + "\n").substr(0, 32) /
                                "refs/latest"));

  // The first keeps its tag, so its new content can arrive only if the tag is not sent.
  server.answer("/tokenizer.json", {200, "{ }", "ETag: \"1\""});
  server.answer("/config.json", {200, "{  }", "ETag: \"2\""});
  CHECK(fetch(server.url()).files.contents() == std::vector<std::string_view>{first, "{  }"});
  server.answer("/config.json", {404});
  CHECK(fetch(server.url()).files.contents() == std::vector<std::string_view>{first});
  server.stop();
  CHECK(fetch(server.url()).files.contents() == std::vector<std::string_view>{first});
}

TEST_CASE_METHOD(Remote, "a cached file that was altered is not vouched for by its ETag", "[web]") {
  server.answer("/tokenizer.json", {200, R"({"a": 1})", "ETag: \"1\""});
  std::ignore = fetch(server.url());
  for (const auto& entry : std::filesystem::recursive_directory_iterator(cache.path())) {
    if (entry.path().parent_path().parent_path().filename() == "snapshots") {
      std::ofstream(entry.path()) << R"({"a": 2})";
    }
  }
  CHECK(fetch(server.url()).files.tokenizer.content == R"({"a": 1})");
  server.stop();
  CHECK(fetch(server.url()).files.tokenizer.content == R"({"a": 1})");
}

TEST_CASE_METHOD(Remote, "a redirect to another file with the same ETag is followed anew",
                 "[web]") {
  server.answer("/1", {200, "{}", "ETag: \"1\""});
  server.answer("/2", {200, "{ }", "ETag: \"1\""});
  server.answer("/tokenizer.json", {302, "", "Location: /1"});
  CHECK(fetch(server.url()).files.tokenizer.content == "{}");
  server.answer("/tokenizer.json", {302, "", "Location: /2"});
  CHECK(fetch(server.url()).files.tokenizer.content == "{ }");
}

TEST_CASE_METHOD(Remote, "a password and a signature are sent, and kept nowhere", "[web]") {
  const std::string link = "http://me:sesame@" + server.url().substr(7) + "/a/tokenizer.json?";
  server.answer("/a/tokenizer.json", {200, "{}"});
  server.answer_others({403});
  const FetchedModel model = fetch(link + "versionId=1&X-Amz-Signature=sesame");
  CHECK_THAT(server.take_requests().at(0),
             Contains("?versionId=1&X-Amz-Signature=sesame ") && Contains("Basic bWU6c2VzYW1l"));
  CHECK(model.source == server.url() + "/a/tokenizer.json");
  CHECK(model.files.tokenizer.name == model.source);
  CHECK_THAT(model.warnings.at(0), Contains("tokenizer_config.json") && !Contains("sesame"));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(cache.path())) {
    CHECK_THAT(entry.path().string(), !Contains("sesame"));
  }

  server.answer("/a/tokenizer.json", {403, "sesame is wrong"});
  CHECK_THROWS_WITH(fetch(link + "sig=sesame"), Contains("expired") && !Contains("sesame"));
  server.stop();
  CHECK_THAT(fetch(link + "versionId=1&X-Amz-Signature=sesame2").warnings.at(0),
             Contains("cached copy") && !Contains("sesame"));
  CHECK_THROWS_WITH(fetch(link + "versionId=2&X-Amz-Signature=sesame"),
                    Contains("no whole copy") && !Contains("sesame"));
}

TEST_CASE_METHOD(Remote, "the first variable that names certificates counts", "[web]") {
  const std::string source = "https" + server.url().substr(4);
  for (const std::string variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
    set(variable, cache.path() / variable);
    CHECK_THROWS_WITH(fetch(source), Contains("certificate") && Contains(variable));
  }
}

Scripted s3_error(int status, const std::string& code, const std::string& header = {}) {
  return {status, "<Error><Code>" + code + "</Code><Token-0>sesame</Token-0></Error>", header};
}

struct S3 : Remote {
  S3() { server.answer("/bucket/a/tokenizer.json", {200, "{}"}); }

  void set_keys() {
    set("AWS_ACCESS_KEY_ID", "key");
    set("AWS_SECRET_ACCESS_KEY", "sesame");
  }
};

TEST_CASE_METHOD(S3, "requests to S3 are signed if there are keys", "[s3]") {
  CHECK(fetch("s3://bucket/a").source == "s3://bucket/a");
  CHECK(count_requests_with("Authorization") == 0);

  set_keys();
  set("AWS_SESSION_TOKEN", "session\r\n");
  set("AWS_DEFAULT_REGION", "us-west-1");
  set("AWS_REGION", "eu-west-1");
  CHECK(fetch("s3://bucket/a/").warnings.empty());
  CHECK_THAT(server.take_requests().at(0),
             Contains("AWS4-HMAC-SHA256 Credential=key/") &&
                 Contains("/eu-west-1/s3/aws4_request") &&
                 Contains("host;x-amz-content-sha256;x-amz-date;x-amz-security-token") &&
                 Contains("x-amz-security-token: session\r\n") && !Contains("sesame"));

  set("AWS_SECRET_ACCESS_KEY", "");
  CHECK_THROWS_WITH(fetch("s3://bucket/a"), Contains("set both"));
}

TEST_CASE_METHOD(S3, "a bucket in another region is asked again there", "[s3]") {
  set_keys();
  const Scripted elsewhere = GENERATE(
      s3_error(301, "PermanentRedirect", "x-amz-bucket-region: eu-north-1"),
      Scripted{400, "<Code>AuthorizationHeaderMalformed</Code><Region>eu-north-1</Region>"});
  server.answer_once("/bucket/a/tokenizer.json", elsewhere);
  CHECK(fetch("s3://bucket/a").files.tokenizer.content == "{}");
  CHECK(count_requests_with("/eu-north-1/s3/") == kFilesOfAModel);

  server.answer("/bucket/a/tokenizer.json", elsewhere);
  CHECK_THROWS_WITH(fetch("s3://bucket/a"), Contains("check AWS_REGION"));
}

TEST_CASE("Amazon's own buckets are found by region", "[s3]") {
  CHECK(amazon_bucket_url("a-1", "eu-west-1") == "https://a-1.s3.eu-west-1.amazonaws.com");
  CHECK(amazon_bucket_url("a.b", "eu-west-1") == "https://s3.eu-west-1.amazonaws.com/a.b");
  CHECK(amazon_bucket_url("a", "cn-north-1") == "https://a.s3.cn-north-1.amazonaws.com.cn");
}

TEST_CASE_METHOD(S3, "a session token follows no redirect", "[s3]") {
  test::StandInServer other;
  set_keys();
  set("AWS_SESSION_TOKEN", "session");
  server.answer("/bucket/a/tokenizer.json", {307, "", "Location: " + other.url()});
  CHECK_THROWS_WITH(fetch("s3://bucket/a"), Contains("served elsewhere"));
  CHECK(other.take_requests().empty());
}

TEST_CASE_METHOD(S3, "each refusal of S3 says what to do", "[s3]") {
  set_keys();
  const auto [status, code, advice] = GENERATE(table<int, std::string, std::string>({
      {404, "NoSuchBucket", "not found"},
      {403, "AccessDenied", "s3:GetObject"},
      {403, "InvalidAccessKeyId", "check AWS_ACCESS_KEY_ID"},
      {403, "SignatureDoesNotMatch", "check AWS_SECRET_ACCESS_KEY"},
      {400, "ExpiredToken", "renew AWS_SESSION_TOKEN"},
      {403, "RequestTimeTooSkewed", "clock"},
  }));
  server.answer_others(s3_error(status, code));
  CHECK_THROWS_WITH(fetch("s3://bucket/b"), Contains(advice) && !Contains("sesame"));
}

TEST_CASE_METHOD(S3, "403 passes for absent only where the bucket hides what it lacks", "[s3]") {
  server.answer("/bucket/a/config.json", s3_error(403, "AccessDenied"));
  CHECK_THROWS_WITH(fetch("s3://bucket/a"), Contains("not authorised") && Contains("config.json"));

  server.answer_others(s3_error(403, "AccessDenied"));
  server.answer_once("/bucket/a/tokenizer.json", s3_error(400, "RequestTimeout"));
  CHECK_THAT(fetch("s3://bucket/a").warnings.at(0), Contains("tokenizer_config.json"));

  server.answer("/bucket/a/config.json", s3_error(403, "InvalidObjectState"));
  CHECK_THROWS_WITH(fetch("s3://bucket/a"), Contains("archived"));
}

constexpr const char* kMetadataPath = "/computeMetadata/v1/instance/service-accounts/default/token";

struct Gcs : Remote {
  test::StandInServer issuer;
  test::TempFolder home;

  Gcs() {
    server.answer("/storage/v1/b/bucket/o/a%2Ftokenizer.json", {200, "{}"});
    for (const char* path : {"/token", kMetadataPath}) {
      issuer.answer(path, {200, R"({"access_token": "sesame", "expires_in": 3599})"});
    }
    set("GCE_METADATA_HOST", issuer.url().substr(7));
  }

  std::string write_credentials(const std::string& fields) {
    return home.write(
        "application_default_credentials.json",
        "\xEF\xBB\xBF{" + fields + R"(, "token_uri": ")" + issuer.url() + "/token\"}\r\n");
  }

  void log_in_as_user() {
    write_credentials(
        R"("type": "authorized_user", "client_id": "i", "client_secret": "s", "refresh_token": "1/r")");
    set("CLOUDSDK_CONFIG", home.path());
  }

  // Returns the one request that got the token for three models.
  std::string fetch_with_one_token() {
    ModelFetcher fetcher(options);
    std::vector<std::future<FetchedModel>> downloads(3);
    for (auto& download : downloads) {
      download = std::async(std::launch::async, [&] { return fetcher.fetch("gs://bucket/a"); });
    }
    for (auto& download : downloads) CHECK(download.get().files.tokenizer.content == "{}");
    CHECK(count_requests_with("Authorization: Bearer sesame\r\n") == 3 * kFilesOfAModel);
    const std::vector<std::string> requests = issuer.take_requests();
    REQUIRE(requests.size() == 1);
    return requests[0];
  }
};

TEST_CASE_METHOD(Gcs, "an access token in a variable is used as it is", "[gcs]") {
  set(GENERATE("GOOGLE_OAUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_ACCESS_TOKEN"), "given");
  set("STORAGE_EMULATOR_HOST", server.url().substr(7));
  CHECK(fetch("gs://bucket/a").warnings.empty());
  CHECK_THAT(server.take_requests().at(0), Contains("?alt=media ") && Contains("Bearer given"));
  CHECK(issuer.take_requests().empty());
}

TEST_CASE_METHOD(Gcs, "the workload's identity comes from the metadata server", "[gcs]") {
  CHECK_THAT(fetch_with_one_token(), Contains("Metadata-Flavor: Google"));
}

TEST_CASE_METHOD(Gcs, "a workload with no identity is anonymous", "[gcs]") {
  issuer.answer(kMetadataPath, {404});
  server.answer_others({401, "Anonymous caller does not have storage.objects.get access"});
  CHECK_THAT(fetch("gs://bucket/a").warnings.at(0), Contains("tokenizer_config.json"));
  CHECK(count_requests_with("Authorization") == 0);
  CHECK_THROWS_WITH(fetch("gs://bucket/b"), Contains("not authorised: no credentials"));
}

TEST_CASE_METHOD(Gcs, "gcloud's login is traded for a token", "[gcs]") {
  log_in_as_user();
  CHECK_THAT(fetch_with_one_token(),
             Catch::StartsWith("POST /token") &&
                 Catch::EndsWith(
                     "grant_type=refresh_token&client_id=i&client_secret=s&refresh_token=1%2Fr"));
}

TEST_CASE_METHOD(Gcs, "requests name the quota project", "[gcs]") {
  log_in_as_user();
  CHECK(fetch("gs://bucket/a").warnings.empty());
  CHECK(count_requests_with("x-goog-user-project") == 0);

  write_credentials(R"("type": "authorized_user", "client_id": "i", "client_secret": "s",
                       "refresh_token": "r", "quota_project_id": "filed")");
  CHECK(fetch("gs://bucket/a").warnings.empty());
  CHECK(count_requests_with("x-goog-user-project: filed\r\n") == kFilesOfAModel);

  set("GOOGLE_CLOUD_QUOTA_PROJECT", "named");
  server.answer_others({403});
  CHECK_THROWS_WITH(fetch("gs://bucket/b"), Contains("quota project named"));
  CHECK_THAT(server.take_requests().at(0), Contains("x-goog-user-project: named\r\n"));
}

std::string decode_jwt_part(std::string text) {
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  const std::size_t size = text.size() * 3 / 4;
  text.resize((text.size() + 3) / 4 * 4, '=');
  std::string bytes(text.size(), '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                  reinterpret_cast<const unsigned char*>(text.data()),
                  static_cast<int>(text.size()));
  return bytes.substr(0, size);
}

std::string pem_for_json(EVP_PKEY* key) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> pem(BIO_new(BIO_s_mem()), &BIO_free);
  PEM_write_bio_PrivateKey(pem.get(), key, nullptr, nullptr, 0, nullptr, nullptr);
  std::string text;
  for (char letter = 0; BIO_read(pem.get(), &letter, 1) == 1;) {
    text += letter == '\n' ? std::string("\\n") : std::string(1, letter);
  }
  return text;
}

TEST_CASE_METHOD(Gcs, "a service account signs an assertion with its key", "[gcs]") {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(EVP_RSA_gen(2048), &EVP_PKEY_free);
  set("GOOGLE_APPLICATION_CREDENTIALS",
      write_credentials(R"("type": "service_account", "client_email": "a@b", "private_key": ")" +
                        pem_for_json(key.get()) + "\""));
  const std::string request = fetch_with_one_token();
  CHECK_THAT(request,
             Contains("grant_type=urn%3Aietf%3Aparams%3Aoauth%3Agrant-type%3Ajwt-bearer&"));

  const std::string jwt = request.substr(request.rfind('=') + 1);
  const std::string message = jwt.substr(0, jwt.rfind('.'));
  const std::string signature = decode_jwt_part(jwt.substr(message.size() + 1));
  CHECK(decode_jwt_part(jwt.substr(0, jwt.find('.'))) == R"({"alg":"RS256","typ":"JWT"})");
  CHECK_THAT(decode_jwt_part(message.substr(message.find('.') + 1)),
             Contains(R"("iss":"a@b")") && Contains(R"("aud":")" + issuer.url() + "/token\"") &&
                 Contains("devstorage.read_only") && Contains(R"("exp":)"));
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        &EVP_MD_CTX_free);
  EVP_DigestVerifyInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get());
  CHECK(EVP_DigestVerify(context.get(), reinterpret_cast<const unsigned char*>(signature.data()),
                         signature.size(), reinterpret_cast<const unsigned char*>(message.data()),
                         message.size()) == 1);
}

TEST_CASE_METHOD(Gcs, "unusable credentials are named, and not quoted", "[gcs]") {
  const auto [fields, message] = GENERATE(table<std::string, std::string>({
      {R"("type": "service_account", "client_email": "a", "private_key": "sesame")", "RSA key"},
      {R"("type": "service_account", "client_email": 1, "private_key": "sesame")", "client_email"},
      {R"("type": "external_account")", "GOOGLE_OAUTH_ACCESS_TOKEN"},
      {R"("private_key": "sesame)", "not a JSON object"},
  }));
  const std::string path = write_credentials(fields);
  set("GOOGLE_APPLICATION_CREDENTIALS", path);
  CHECK_THROWS_WITH(fetch("gs://bucket/a"),
                    Contains(path) && Contains(message) && !Contains("sesame"));
  set("GOOGLE_APPLICATION_CREDENTIALS", "{" + fields + "}");
  CHECK_THROWS_WITH(fetch("gs://bucket/a"), Contains("path of a file") && !Contains("sesame"));
}

TEST_CASE_METHOD(Gcs, "rejected credentials are tried once for all models", "[gcs]") {
  log_in_as_user();
  issuer.answer("/token", {400, R"({"error": "invalid_grant", "error_description": "sesame"})"});
  ModelFetcher fetcher(options);
  for (const char* source : {"gs://bucket/a", "gs://bucket/b"}) {
    CHECK_THROWS_WITH(fetcher.fetch(source), Contains("not authorised") &&
                                                 Contains("invalid_grant") && !Contains("sesame"));
  }
  CHECK(issuer.take_requests().size() == 1);
}

TEST_CASE_METHOD(Gcs, "with the issuer of tokens down, the cached copy serves", "[gcs]") {
  if (GENERATE(false, true)) log_in_as_user();
  CHECK(fetch("gs://bucket/a").warnings.empty());
  issuer.stop();
  CHECK_THAT(fetch("gs://bucket/a").warnings.at(0), Contains("token") && Contains("cached copy"));
}

TEST_CASE_METHOD(Gcs, "each refusal of Google's says what to do", "[gcs]") {
  const auto [status, body, advice] = GENERATE(table<int, std::string, std::string>({
      {401, "", "is rejected"},
      {403, "", "Storage Object Viewer"},
      {403, "userRateLimitExceeded", "cannot be downloaded"},
  }));
  server.answer_others({status, body});
  CHECK_THROWS_WITH(fetch("gs://bucket/b"), Contains(advice) && !Contains("sesame"));
}

}  // namespace
}  // namespace tokserve::sources

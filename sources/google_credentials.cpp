#include "sources/google_credentials.hpp"

#include <ctime>
#include <filesystem>
#include <fstream>

#include "base/errors.hpp"
#include "config/values.hpp"
#include "sources/secret_json.hpp"
#include "sources/signed_jwt.hpp"
#include "sources/variables.hpp"
#include "sources/web_text.hpp"

namespace tokserve::sources {
namespace {

constexpr const char* kGoogleTokenUrl = "https://oauth2.googleapis.com/token";
constexpr const char* kReadScope = "https://www.googleapis.com/auth/devstorage.read_only";
constexpr const char* kGcloudFile = "/application_default_credentials.json";
constexpr std::time_t kAssertionSeconds = 3600;

std::string access_token_in(const WebAnswer& answer) {
  return checked_line(text_field(parse_quietly(answer.body), "access_token"), "an access token");
}

std::string find_missing_token(const WebAnswer& answer) {
  return answer.status == 200 && access_token_in(answer).empty() ? "the answer holds none" : "";
}

// The form that trades a credentials file for a token.
std::string grant_for(const nlohmann::json& file, const std::string& path, const std::string& url) {
  const auto required = [&](const char* key) {
    std::string value = text_field(file, key);
    if (value.empty()) throw LoadError(path + ": these credentials lack \"" + key + "\"");
    return value;
  };
  const std::string type = required("type");
  if (type == "authorized_user") {
    std::string form = "grant_type=refresh_token";
    for (const char* key : {"client_id", "client_secret", "refresh_token"}) {
      form.append("&").append(key).append("=").append(escape_segment(required(key)));
    }
    return form;
  }
  if (type != "service_account") {
    throw LoadError(path + ": only credentials of the types service_account and authorized_user " +
                    "are read; for others, put a token in GOOGLE_OAUTH_ACCESS_TOKEN");
  }
  const std::time_t now = std::time(nullptr);
  nlohmann::json claims;
  claims["iss"] = required("client_email");
  claims["scope"] = kReadScope;
  claims["aud"] = url;
  claims["iat"] = now;
  claims["exp"] = now + kAssertionSeconds;
  const auto assertion = sign_jwt(claims.dump(), required("private_key"));
  if (!assertion) throw LoadError(path + ": its private_key is not an RSA key in PEM");
  return "grant_type=" + escape_segment("urn:ietf:params:oauth:grant-type:jwt-bearer") +
         "&assertion=" + *assertion;
}

bool is_google_machine() {
  std::string maker;
  std::ifstream("/sys/class/dmi/id/product_name") >> maker;
  return maker == "Google";
}

}  // namespace

GoogleToken GoogleCredentials::token(const DownloadLimits& limits) {
  GoogleToken token = token_.get(limits, [&] { return find_token(limits); });
  const std::string project = line_in(environment_, "GOOGLE_CLOUD_QUOTA_PROJECT");
  if (!project.empty() && !token.value.empty()) token.quota_project = project;
  return token;
}

GoogleToken GoogleCredentials::find_token(const DownloadLimits& limits) const {
  for (const char* variable : {"GOOGLE_OAUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_ACCESS_TOKEN"}) {
    const std::string token = line_in(environment_, variable);
    if (!token.empty()) return {token, variable};
  }
  if (const auto named = environment_.get("GOOGLE_APPLICATION_CREDENTIALS")) {
    const std::string path(config::trimmed(*named));
    std::error_code ignored;
    // Not quoted, since a common slip is to put the key itself there.
    if (!std::filesystem::exists(path, ignored)) {
      throw LoadError("GOOGLE_APPLICATION_CREDENTIALS must be the path of a file that exists");
    }
    return token_for_file(path, limits);
  }

  // An emulator gets only the credentials that a variable points to.
  const bool is_emulated = environment_.get("STORAGE_EMULATOR_HOST").has_value();
  std::optional<std::string> gcloud = environment_.get("CLOUDSDK_CONFIG");
  if (const auto home = environment_.get("HOME"); home && !gcloud && !is_emulated) {
    gcloud = *home + "/.config/gcloud";
  }
  if (std::error_code ignored; gcloud && std::filesystem::exists(*gcloud + kGcloudFile, ignored)) {
    return token_for_file(*gcloud + kGcloudFile, limits);
  }
  if (is_emulated && !environment_.get("GCE_METADATA_HOST")) return {};
  return is_switched_on(environment_, "NO_GCE_CHECK") ? GoogleToken{} : token_of_workload(limits);
}

GoogleToken GoogleCredentials::token_for_file(const std::string& path,
                                              const DownloadLimits& limits) const {
  nlohmann::json file;
  try {
    file = parse_quietly(config::read_text_file(path));
  } catch (const config::BadValue&) {
    throw LoadError(path + ": these credentials cannot be read");
  }
  if (!file.is_object()) throw LoadError(path + ": these credentials are not a JSON object");
  std::string url = text_field(file, "token_uri");
  if (url.empty()) url = kGoogleTokenUrl;

  const WebAnswer answer = client_.send({.url = url,
                                         .subject = "the access token",
                                         .form = grant_for(file, path, url),
                                         .find_fault = find_missing_token},
                                        limits);
  if (answer.status == 200) {
    return {access_token_in(answer), path,
            checked_line(text_field(file, "quota_project_id"), path + ": its quota_project_id")};
  }
  const std::string error = text_field(parse_quietly(answer.body), "error");
  throw LoadError("not authorised: Google rejects the credentials in " + path +
                  "; make a new key or log in again, and check this machine's clock (HTTP " +
                  std::to_string(answer.status) + (is_plain_word(error) ? ", " + error : "") + ")");
}

GoogleToken GoogleCredentials::token_of_workload(const DownloadLimits& limits) const {
  const auto named = endpoint_in(environment_, "GCE_METADATA_HOST", "http");
  // Elsewhere there is most likely no such server, and a public bucket should not wait for one.
  const bool is_expected = named || is_google_machine();
  const DownloadLimits glance{.attempts = 1, .silence = std::chrono::seconds{2}};
  try {
    const WebAnswer answer =
        client_.send({.url = named.value_or("http://metadata.google.internal") +
                             "/computeMetadata/v1/instance/service-accounts/default/token",
                      .subject = "the metadata server's access token",
                      .headers = {"Metadata-Flavor: Google"},
                      .skips_proxy = true,
                      .find_fault = find_missing_token},
                     is_expected ? limits : glance);
    if (answer.status == 200) return {access_token_in(answer), "the metadata server"};
  } catch (const TransferError&) {
    if (is_expected) throw;
  }
  return {};
}

}  // namespace tokserve::sources

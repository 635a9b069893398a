#include "sources/aws_credentials.hpp"

#include <utility>

#include "base/errors.hpp"
#include "config/values.hpp"
#include "sources/aws_settings.hpp"
#include "sources/secret_json.hpp"
#include "sources/variables.hpp"
#include "sources/web_text.hpp"

namespace tokserve::sources {
namespace {

constexpr const char* kWebIdentityFile = "AWS_WEB_IDENTITY_TOKEN_FILE";
constexpr const char* kContainerTokenFile = "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE";

// The path is not quoted, since a common slip is to put the token itself there.
std::string token_in_file(const config::Environment& environment, const std::string& variable) {
  try {
    std::string token = checked_line(config::read_text_file(line_in(environment, variable)),
                                     "the file of " + variable);
    if (token.empty()) throw LoadError("the file of " + variable + " is empty");
    return token;
  } catch (const config::BadValue&) {
    throw LoadError(variable + " must be the path of a file that can be read");
  }
}

AwsKeys keys_from_sts(const WebAnswer& answer) {
  const auto field = [&answer](const char* name) {
    return checked_line(xml_text(answer.body, name), "a key from STS");
  };
  return {field("AccessKeyId"), field("SecretAccessKey"), field("SessionToken"),
          "the role in AWS_ROLE_ARN"};
}

AwsKeys keys_from_agent(const WebAnswer& answer) {
  const nlohmann::json body = parse_quietly(answer.body);
  const auto field = [&body](const char* name) {
    return checked_line(text_field(body, name), "a key from the container's agent");
  };
  return {field("AccessKeyId"), field("SecretAccessKey"), field("Token"), "the container's role"};
}

std::string find_missing_key(const AwsKeys& keys) {
  return keys.id.empty() || keys.secret.empty() ? "the answer holds none" : "";
}

std::string find_sts_fault(const WebAnswer& answer) {
  if (answer.status == 200) return find_missing_key(keys_from_sts(answer));
  // The passing faults that come as a 400.
  const std::string code = xml_text(answer.body, "Code");
  return code == "IDPCommunicationError" || code == "Throttling" ? code : "";
}

std::string find_agent_fault(const WebAnswer& answer) {
  return answer.status == 200 ? find_missing_key(keys_from_agent(answer)) : "";
}

}  // namespace

AwsKeys AwsCredentials::find_keys(const DownloadLimits& limits) const {
  AwsKeys keys{line_in(environment_, "AWS_ACCESS_KEY_ID"),
               line_in(environment_, "AWS_SECRET_ACCESS_KEY"),
               line_in(environment_, "AWS_SESSION_TOKEN")};
  if (keys.id.empty() != keys.secret.empty()) {
    throw LoadError("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither");
  }
  if (!keys.id.empty()) return keys;
  if (environment_.get(kWebIdentityFile)) return keys_of_web_identity(limits);
  const auto url = container_credentials_url(environment_);
  return url ? keys_of_container(*url, limits) : AwsKeys{};
}

AwsKeys AwsCredentials::keys_of_web_identity(const DownloadLimits& limits) const {
  const std::string role = line_in(environment_, "AWS_ROLE_ARN");
  if (role.empty()) throw LoadError(std::string(kWebIdentityFile) + " needs AWS_ROLE_ARN too");
  const std::string session = line_in(environment_, "AWS_ROLE_SESSION_NAME");
  std::string form =
      "Action=AssumeRoleWithWebIdentity&Version=2011-06-15&RoleArn=" + escape_segment(role) +
      "&RoleSessionName=" + escape_segment(session.empty() ? "tokserve" : session) +
      "&WebIdentityToken=" + escape_segment(token_in_file(environment_, kWebIdentityFile));
  const WebAnswer answer = client_.send({.url = sts_url(environment_),
                                         .subject = "the keys from STS",
                                         .form = std::move(form),
                                         .ca_bundle = line_in(environment_, "AWS_CA_BUNDLE"),
                                         .find_fault = find_sts_fault},
                                        limits);
  if (answer.status == 200) return keys_from_sts(answer);
  const std::string code = xml_text(answer.body, "Code");
  throw LoadError(
      "not authorised: STS rejects the web identity; check AWS_ROLE_ARN, and that the role trusts "
      "this service account (HTTP " +
      std::to_string(answer.status) + (is_plain_word(code) ? ", " + code : "") + ")");
}

AwsKeys AwsCredentials::keys_of_container(const std::string& url,
                                          const DownloadLimits& limits) const {
  WebRequest request{.url = url,
                     .subject = "the container's keys",
                     .follows_redirects = false,
                     .skips_proxy = true,
                     .find_fault = find_agent_fault};
  const std::string token = environment_.get(kContainerTokenFile)
                                ? token_in_file(environment_, kContainerTokenFile)
                                : line_in(environment_, "AWS_CONTAINER_AUTHORIZATION_TOKEN");
  if (!token.empty()) request.headers.push_back("Authorization: " + token);
  const WebAnswer answer = client_.send(std::move(request), limits);
  if (answer.status == 200) return keys_from_agent(answer);
  throw LoadError(
      "not authorised: the container's agent gives no keys; check the task's role, or the pod's "
      "identity association (HTTP " +
      std::to_string(answer.status) + ")");
}

}  // namespace tokserve::sources

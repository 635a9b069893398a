#include "sources/aws_settings.hpp"

#include <arpa/inet.h>

#include "base/errors.hpp"
#include "config/source_address.hpp"
#include "sources/variables.hpp"
#include "sources/web_text.hpp"

namespace tokserve::sources {
namespace {

constexpr const char* kEcsAgent = "169.254.170.2";

// Loopback, or the agent of ECS or of EKS. `host` may have a port.
bool is_on_this_node(std::string host) {
  if (!host.ends_with(']')) host = host.substr(0, host.rfind(':'));
  if (in_addr address{}; inet_pton(AF_INET, host.c_str(), &address) == 1) {
    return host.starts_with("127.") || host == kEcsAgent || host == "169.254.170.23";
  }
  return host == "localhost" || host == "[::1]" || host == "[fd00:ec2::23]";
}

}  // namespace

std::string aws_region(const config::Environment& environment) {
  for (const std::string variable : {"AWS_REGION", "AWS_DEFAULT_REGION"}) {
    std::string region = line_in(environment, variable);
    if (region.empty()) continue;
    if (!is_plain_word(region)) throw LoadError(variable + " must be a name such as eu-west-1");
    return region;
  }
  return "us-east-1";
}

std::optional<std::string> aws_endpoint(const config::Environment& environment,
                                        const std::string& service) {
  const auto own = endpoint_in(environment, "AWS_ENDPOINT_URL_" + service, "https");
  return own ? own : endpoint_in(environment, "AWS_ENDPOINT_URL", "https");
}

std::string amazon_host(const std::string& service, const std::string& region) {
  return service + "." + region +
         (region.starts_with("cn-") ? ".amazonaws.com.cn" : ".amazonaws.com");
}

std::string sts_url(const config::Environment& environment) {
  return aws_endpoint(environment, "STS")
             .value_or("https://" + amazon_host("sts", aws_region(environment))) +
         "/";
}

std::optional<std::string> container_credentials_url(const config::Environment& environment) {
  const std::string path = line_in(environment, "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  if (path.starts_with('/')) return std::string("http://") + kEcsAgent + path;
  if (!path.empty()) throw LoadError("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI must start with /");

  std::string url = line_in(environment, "AWS_CONTAINER_CREDENTIALS_FULL_URI");
  if (url.empty()) return std::nullopt;
  if (url.starts_with("https://")) return url;
  // The token and the keys would cross the network in the clear.
  const config::UrlParts parts =
      url.starts_with("http://") ? config::split_url(url) : config::UrlParts{};
  if (parts.is_well_formed && parts.user.empty() && is_on_this_node(parts.host)) return url;
  throw LoadError(
      "AWS_CONTAINER_CREDENTIALS_FULL_URI must start with https://, or with http:// and the "
      "address of loopback or of the ECS or EKS agent");
}

}  // namespace tokserve::sources

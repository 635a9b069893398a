#pragma once

#include <optional>
#include <string>

#include "config/environment.hpp"

// Where the variables of Amazon's SDKs say that its services are. These send nothing, and throw
// LoadError.
namespace tokserve::sources {

[[nodiscard]] std::string aws_region(const config::Environment& environment);

// The server that stands in for Amazon's `service`, such as "S3".
[[nodiscard]] std::optional<std::string> aws_endpoint(const config::Environment& environment,
                                                      const std::string& service);

// Such as s3.eu-west-1.amazonaws.com.
[[nodiscard]] std::string amazon_host(const std::string& service, const std::string& region);

[[nodiscard]] std::string sts_url(const config::Environment& environment);

// Where ECS or EKS Pod Identity hands out this container's keys, if it has any.
[[nodiscard]] std::optional<std::string> container_credentials_url(
    const config::Environment& environment);

}  // namespace tokserve::sources

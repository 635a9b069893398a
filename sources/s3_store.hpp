#pragma once

#include <memory>
#include <string>

#include "config/source_address.hpp"
#include "sources/aws_credentials.hpp"
#include "sources/file_store.hpp"
#include "sources/http_client.hpp"

namespace tokserve::sources {

// The folder of an s3:// address, reached as the AWS_* variables say. Throws LoadError.
[[nodiscard]] std::unique_ptr<FileStore> open_s3_store(const config::UrlParts& url,
                                                       const config::Environment& environment,
                                                       HttpClient& client,
                                                       AwsCredentials& credentials);

// Where Amazon itself serves a bucket, with no slash at the end.
[[nodiscard]] std::string amazon_bucket_url(const std::string& bucket, const std::string& region);

}  // namespace tokserve::sources

#pragma once

#include <string_view>

#include "config/source_address.hpp"
#include "sources/http_client.hpp"
#include "sources/model_source.hpp"

namespace tokserve::sources {

// Fetches a model from the Hugging Face hub, or from the mirror that HF_ENDPOINT names.
[[nodiscard]] FetchedModel fetch_from_hub(const config::SourceAddress& address,
                                          std::string_view pin, const FetchOptions& options,
                                          HttpClient& client);

}  // namespace tokserve::sources

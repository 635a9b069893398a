#pragma once

#include "config/source_address.hpp"
#include "sources/http_client.hpp"
#include "sources/model_source.hpp"
#include "sources/wanted_model.hpp"

namespace tokserve::sources {

// Fetches a model from the Hugging Face hub, or from the mirror that HF_ENDPOINT names. Of
// `wanted`, it fills in the names itself.
[[nodiscard]] FetchedModel fetch_from_hub(const config::SourceAddress& address,
                                          const WantedModel& wanted, const FetchOptions& options,
                                          HttpClient& client);

}  // namespace tokserve::sources

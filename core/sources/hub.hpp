#pragma once

#include "config/source_address.hpp"
#include "core/sources/model_source.hpp"

namespace tokserve {

// fetch_model() for an address on the Hugging Face hub, or on the mirror that HF_ENDPOINT names.
[[nodiscard]] FetchedModel fetch_from_hub(const SourceAddress& address,
                                          const FetchOptions& options);

}  // namespace tokserve

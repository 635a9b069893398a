#pragma once

#include "core/model_set.hpp"
#include "server/http/message.hpp"
#include "server/service/service.hpp"

namespace tokserve {

// The answer of GET /metrics.
void write_metrics_of(const Service& service, const ModelSet& models, http::Response& response);

}  // namespace tokserve

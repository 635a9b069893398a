#pragma once

#include "core/model_set.hpp"
#include "server/http/message.hpp"
#include "server/service/service.hpp"

namespace tokserve::service {

// The answer of GET /metrics.
void write_metrics_of(const Service& service, const core::ModelSet& models,
                      http::Response& response);

}  // namespace tokserve::service

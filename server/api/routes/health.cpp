#include "server/api/call.hpp"
#include "server/api/routes/native_routes.hpp"

namespace tokserve::api {

void answer_health(Call& call) { append(call.response().body, R"({"status":"ok"})"); }

void answer_ready(Call& call) {
  if (call.check_ready()) append(call.response().body, R"({"status":"ready"})");
}

void answer_metrics(Call& call) { call.write_metrics(); }

}  // namespace tokserve::api

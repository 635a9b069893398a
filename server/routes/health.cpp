#include "server/call.hpp"
#include "server/failure.hpp"
#include "server/routes/handlers.hpp"

namespace tokserve {

void answer_health(Call& call) { append(call.response().body, R"({"status":"ok"})"); }

void answer_ready(Call& call) {
  const Service& service = call.service();
  if (service.is_draining) return call.fail(unavailable("the server is shutting down"));
  if (!service.models.is_loaded()) return call.fail(unavailable("the models are still loading"));
  append(call.response().body, R"({"status":"ready"})");
}

}  // namespace tokserve

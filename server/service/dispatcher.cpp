#include "server/service/dispatcher.hpp"

#include <chrono>
#include <exception>

#include "core/runtime/errors.hpp"
#include "server/api/routes/router.hpp"
#include "server/service/access_log.hpp"
#include "server/service/admission.hpp"

namespace tokserve::service {

Dispatcher::Dispatcher(Service& service, std::size_t io_thread)
    : service_(service), state_(service.io_threads[io_thread]), calls_(service) {
  if (io_thread == 0) trimmer_.emplace(service);
}

bool Dispatcher::start(CallJob& call, http::Responder::Owner& owner) {
  state_.caches.drop_retired();
  if (runs_here(call, owner) && call.run_inline(state_.caches)) return true;
  return !try_submit(call);
}

// Handing a request to a worker costs two switches of thread, and its body has left the processor's
// cache by then. But under overload an I/O thread needs all its time to shed requests.
bool Dispatcher::runs_here(const CallJob& call, http::Responder::Owner& owner) const {
  constexpr std::size_t kLongQueue = 32;
  constexpr Clock::duration kCalmAfterShedding = std::chrono::seconds{1};
  const std::size_t bytes = call.request().body.size();
  if (call.route().kind != api::Route::Kind::kWork ||
      always_runs_inline(service_.settings, bytes)) {
    return true;
  }
  return bytes > 0 && bytes <= service_.settings.inline_bytes &&
         service_.scheduler.waiting() < kLongQueue &&
         call.request().started_at >= shed_at_ + kCalmAfterShedding && owner.has_spare_time();
}

// If it cannot, the call's response says why.
bool Dispatcher::try_submit(CallJob& call) {
  try {
    reserve_for_body(service_, call.request(), call.request().body.size(), call.reservation());
    call.reserve(0);
    if (service_.scheduler.try_submit(call)) return true;
    call.abandon(api::to_failure(core::Overloaded(core::Overloaded::Reason::kQueueFull)));
  } catch (const std::exception&) {
    call.abandon(api::to_failure(std::current_exception()));
  }
  return false;
}

void Dispatcher::record(const http::Request& request, const CallJob* call, std::size_t route,
                        http::Status status, std::size_t response_bytes) noexcept {
  const Clock::time_point now = Clock::now();
  const Clock::duration duration = now - request.started_at;
  state_.metrics.count(route, status, duration);

  // Probes and scrapes never stop, so they must not count against a quiet spell.
  if (api::all_routes()[route].kind == api::Route::Kind::kWork) quiet_since_ = now;
  has_served_ = true;
  if (status == http::Status::kUnavailable &&
      api::all_routes()[route].kind == api::Route::Kind::kWork)
    shed_at_ = now;

  if (!service_.has_access_log.load(std::memory_order_relaxed)) return;
  AccessEntry entry{api::all_routes()[route].path, status, response_bytes, duration};
  if (status == http::Status::kClientGone) {
    entry.cause = logged_error({status, {}});  // A worker may still have the call.
  } else if (call != nullptr) {
    call->describe(entry);
  }
  log_access(request, entry);
}

void Dispatcher::tick(Clock::time_point now) {
  calls_.follow_reload();
  state_.caches.drop_retired();
  if (trimmer_) trimmer_->tick(now);

  const Clock::duration spell = service_.settings.idle_release;
  if (!has_served_ || spell == Clock::duration::zero() || now - quiet_since_ < spell) return;
  has_served_ = false;
  quiet_since_ = now;
  calls_.release_memory();
  state_.caches.release();
  service_.release_idle_memory();
}

}  // namespace tokserve::service

#include "server/service/dispatcher.hpp"

#include <algorithm>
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
  const bool is_small = call.route().kind != api::Route::Kind::kWork ||
                        always_runs_inline(service_.settings, call.request().body.size());
  if (is_small ? call.run_inline(state_.caches) : run_in_spare_time(call, owner)) return true;
  return !try_submit(call);
}

// Handing a request to a worker costs two switches of thread, and its body has left the processor's
// cache by then. But under overload an I/O thread needs all its time to shed requests.
bool Dispatcher::run_in_spare_time(CallJob& call, http::Responder::Owner& owner) {
  constexpr std::size_t kLongQueue = 32;
  const std::size_t bytes = call.request().body.size();
  if (bytes == 0 || bytes > service_.settings.inline_bytes) return false;
  const Clock::time_point began = Clock::now();
  if (began < busy_until_ || service_.scheduler.waiting() >= kLongQueue ||
      !owner.has_spare_time()) {
    return false;
  }
  const bool is_done = call.run_inline(state_.caches);
  // What cannot be sliced, such as an endless word, gets only a small share of the thread's time.
  constexpr int kRestPerOverrun = 20;
  const Clock::time_point ended = Clock::now();
  busy_until_ = ended + kRestPerOverrun * (ended - began - core::Slice::kDuration);
  return is_done;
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
      api::all_routes()[route].kind == api::Route::Kind::kWork) {
    constexpr Clock::duration kBusyAfterShedding = std::chrono::seconds{1};
    busy_until_ = std::max(busy_until_, now + kBusyAfterShedding);
  }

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

#include "server/service/call_job.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "core/runtime/errors.hpp"
#include "server/api/routes/router.hpp"
#include "server/service/metrics.hpp"

namespace tokserve::service {
namespace {

// The call itself, its handler and its connection.
constexpr std::size_t kBookkeepingBytes = 8 * kKiB;
// What a paused call has touched of its stack, unless its template recurses deeply.
constexpr std::size_t kPausedStackBytes = 32 * kKiB;

}  // namespace

static_assert(http::Request::kBodyPadding >= core::JsonParser::kPadding);

CallJob::CallJob(Service& service, std::shared_ptr<const core::ModelSet> models)
    : api::Call(service.settings, std::move(models)),
      service_(service),
      handlers_(api::all_routes().size()) {}

void CallJob::begin(std::size_t route, const http::Request& request, core::Reservation& reservation,
                    http::Responder::Owner& owner) noexcept {
  unwind();  // The request before may have been left amid its answer.
  route_ = route;
  request_ = &request;
  reservation_ = &reservation;
  owner_ = &owner;
  inherited_bytes_ = allocated_bytes();
  most_work_bytes_ = 0;
  is_inline_ = false;
  model_ = nullptr;
  tokens_.reset();
  cause_ = {};

  response_.status = http::Status::kOk;
  response_.content_type = http::Response::kJson;
  response_.headers = {};
  response_.model_hash = {};
  response_.body.clear();
  response_.is_partial = false;
}

bool CallJob::run_inline(core::ThreadCaches& caches) {
  is_inline_ = true;
  bool is_done = true;
  try {
    core::Slice slice(caches, Clock::now() + core::Slice::kDuration);
    is_done = run_slice(slice);
    if (is_done) most_work_bytes_ = 0;
    if (is_done && response_.body.size() > kBookkeepingBytes) check_room_for_inline_answer();
  } catch (const std::exception&) {
    is_done = true;
    abandon(api::to_failure(std::current_exception()));
  }
  is_inline_ = false;
  return is_done;
}

// A small answer is charged only if the socket does not take it at once. That is too late to refuse
// it, so none is sent while such answers have used up the room.
void CallJob::check_room_for_inline_answer() {
  if (const std::size_t bytes = charge(); bytes > core::MemoryBudget::kSmallRequestBytes) {
    return reservation_->grow_to(bytes);
  }
  // Metrics matter most under overload.
  if (route().kind == api::Route::Kind::kStatus && service_.budget.is_below_ceiling()) return;
  if (!reservation_->ask_for(0)) throw core::Overloaded(core::Overloaded::Reason::kMemory);
}

bool CallJob::run(core::Slice& slice) {
  const bool has_sent_part = response_.is_partial;
  has_ended_part_ = false;
  const bool is_done = run_slice(slice);
  const bool has_part = !is_done && (has_ended_part_ || response_.body.size() >= part_bytes());
  if (is_done) most_work_bytes_ = 0;

  // An error cannot follow a part, but the later parts use the buffer of the first.
  if (!has_sent_part) reservation_->grow_to(charge());
  response_.is_partial = !is_done && (has_sent_part || has_part);
  if (is_done || response_.is_partial) force_reservation();
  return is_done || has_part;
}

void CallJob::work() {
  std::unique_ptr<api::Handler>& handler = handlers_[route_];
  if (!handler || handler.get() != handler_) {
    if (handler) {
      other_handlers_bytes_ -= handler->allocated_bytes();
    } else {
      handler = route().make_handler();
    }
    if (handler_ != nullptr) other_handlers_bytes_ += handler_->allocated_bytes();
    handler_ = handler.get();
  }
  route_path_ = route().path;
  handler_->answer(*this);
}

void CallJob::on_return(std::exception_ptr error) noexcept {
  try {
    if (error) abandon(api::to_failure(error));
  } catch (const std::bad_alloc&) {
    response_.status = http::Status::kUnavailable;
    response_.body.clear();
    response_.is_partial = false;
  }
  owner_->on_response();
}

void CallJob::finish(core::Model& model, const Usage& usage) noexcept {
  api::Call::finish(model, usage);
  model_ = &model;
  tokens_ = tokens_.value_or(0) + usage.tokens;
}

void CallJob::describe(AccessEntry& entry) const noexcept {
  if (model_ != nullptr) entry.model = model_->name();
  entry.tokens = tokens_;
  entry.cause = cause_;
}

void CallJob::fail(const api::Failure& failure) {
  if (service_.has_access_log.load(std::memory_order_relaxed)) cause_ = logged_error(failure);
  if (failure.shed_for) ++service_.shed[static_cast<std::size_t>(*failure.shed_for)];
  api::write_failure(failure, *request_, response_);
}

bool CallJob::check_ready() {
  if (service_.is_draining) {
    fail(api::unavailable("the server is shutting down"));
  } else if (!service_.models.is_loaded()) {
    fail(api::unavailable("the models are still loading"));
  }
  return response_.status == http::Status::kOk;
}

void CallJob::write_metrics() { write_metrics_of(service_, models(), response_); }

void CallJob::abandon(const api::Failure& failure) {
  unwind();
  if (allocated_bytes() > inherited_bytes_ + kBookkeepingBytes) {
    if (handler_ == handlers_[route_].get()) {
      handler_ = nullptr;
      handlers_[route_].reset();
    }
    json_.reset();
    response_.body = {};
  }
  most_work_bytes_ = 0;
  fail(failure);
  if (reservation_->bytes() > charge()) force_reservation();
}

const api::Route& CallJob::route() const noexcept { return api::all_routes()[route_]; }

core::JsonValue CallJob::parse_body() {
  if (!json_) json_.emplace();
  return json_->parse_body(request_->body, service_.settings.kernel, memory_guard());
}

void CallJob::reserve(std::size_t more_bytes) {
  most_work_bytes_ = std::max(most_work_bytes_, work_bytes() + more_bytes);
  grow_reservation(charge_with(most_work_bytes_, response_.body.allocated_bytes()));
}

void CallJob::reserve_answer(std::size_t likely_bytes) {
  // The step that fills a part goes past its end.
  const std::size_t wanted = std::min(likely_bytes, part_bytes() + part_bytes() / 8);
  Output& out = response_.body;
  grow_reservation(charge_with(std::max(most_work_bytes_, work_bytes()),
                               std::max(wanted, out.allocated_bytes())));
  if (out.empty() && out.allocated_bytes() < wanted) {
    out = {};  // Growing would add a half.
    out.room(wanted);
  }
}

void CallJob::grow_reservation(std::size_t bytes) {
  // What most inline calls take is too small and short-lived to be worth a lock.
  if (!is_inline_ || bytes > core::MemoryBudget::kSmallRequestBytes) reservation_->grow_to(bytes);
}

std::size_t CallJob::pieces_ahead() const noexcept {
  // A piece takes a few MiB at most. Spreading is only for speed, so it gets a small share of what
  // is free.
  constexpr std::size_t kFreeBytesPerPiece = 32 * kMiB;
  const std::size_t workers = service_.settings.workers;
  const std::size_t limit = service_.budget.limit();
  const std::size_t affordable =
      (limit - std::min(limit, service_.budget.used())) / kFreeBytesPerPiece;
  // With several for each worker, none runs dry while the call is busy with one of its own.
  return workers > 1 && affordable > 1 ? std::min(4 * workers, affordable) : 0;
}

void CallJob::force_reservation() { reservation_->force(charge()); }

std::size_t CallJob::allocated_bytes() const noexcept {
  return work_bytes() + response_.body.allocated_bytes();
}

std::size_t CallJob::work_bytes() const noexcept {
  return (json_ ? json_->allocated_bytes() : 0) + other_handlers_bytes_ +
         (handler_ != nullptr ? handler_->allocated_bytes() : 0);
}

std::size_t CallJob::charge() const noexcept {
  return charge_with(std::max(most_work_bytes_, work_bytes()), response_.body.allocated_bytes());
}

std::size_t CallJob::charge_with(std::size_t work, std::size_t answer) const noexcept {
  return kBookkeepingBytes + (is_paused() ? kPausedStackBytes : 0) + request_->head_memory() +
         request_->body.size() + std::max(work + answer, inherited_bytes_) - inherited_bytes_;
}

}  // namespace tokserve::service

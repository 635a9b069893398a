#include "server/call.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "server/routes/router.hpp"

namespace tokserve {

static_assert(http::Request::kBodyPadding >= JsonParser::kPadding);

Call::Call(Service& service, std::shared_ptr<const ModelSet> models)
    : service_(service), models_(std::move(models)), handlers_(all_routes().size()) {}

void Call::begin(std::size_t route, const http::Request& request, Reservation& reservation,
                 Owner& owner) noexcept {
  route_ = route;
  request_ = &request;
  reservation_ = &reservation;
  owner_ = &owner;
  handler_ = nullptr;
  inherited_bytes_ = allocated_bytes();

  response_.status = http::Status::kOk;
  response_.content_type = http::Response::kJson;
  response_.headers = {};
  response_.model_hash = {};
  response_.body.clear();
  response_.is_partial = false;
}

bool Call::run_inline(ThreadCaches& caches) {
  is_inline_ = true;
  try {
    Slice slice(caches, Clock::now() + Slice::kDuration);
    return advance(slice);
  } catch (const std::exception&) {
    fail(to_failure(std::current_exception()));
    return true;
  }
}

bool Call::run(Slice& slice) {
  is_inline_ = false;
  const bool has_sent_part = response_.is_partial;
  has_ended_part_ = false;
  const bool is_done = advance(slice);
  const bool has_part = !is_done && (has_ended_part_ || response_.body.size() >= kPartBytes);
  response_.is_partial = !is_done && (has_sent_part || has_part);

  // Once the answer has begun, sending it frees the memory as surely as refusing it would.
  if (is_done || response_.is_partial || !response_.body.empty()) {
    force_reservation();
  } else {
    reservation_->grow_to(held_bytes());
  }
  return is_done || has_part;
}

bool Call::advance(Slice& slice) {
  if (handler_ == nullptr) {
    std::unique_ptr<Handler>& handler = handlers_[route_];
    if (!handler) handler = route().make_handler();
    handler_ = handler.get();
    handler_->start(*this);
  }
  return handler_->advance(*this, slice);
}

void Call::on_return(std::exception_ptr error) noexcept {
  try {
    if (error) fail(to_failure(error));
  } catch (const std::bad_alloc&) {
    response_.status = http::Status::kUnavailable;
    response_.body.clear();
    response_.is_partial = false;
  }
  owner_->on_call_returned();
}

void Call::fail(const Failure& failure) {
  if (failure.shed_for) ++service_.shed[static_cast<std::size_t>(*failure.shed_for)];
  write_failure(failure, request_->path(), response_);
}

const Route& Call::route() const noexcept { return all_routes()[route_]; }

JsonValue Call::parse_body() {
  return json_.parse_body(request_->body, service_.settings.kernel,
                          [this](std::size_t bytes) { reserve(bytes); });
}

void Call::reserve(std::size_t more_bytes) {
  const std::size_t bytes = held_bytes() + more_bytes;
  // What most inline calls take is too small and short-lived to be worth a lock.
  if (!is_inline_ || bytes > MemoryBudget::kSmallRequestBytes) reservation_->grow_to(bytes);
}

std::size_t Call::pieces_ahead() const noexcept {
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

void Call::force_reservation() { reservation_->force(held_bytes()); }

std::size_t Call::allocated_bytes() const noexcept {
  std::size_t bytes = json_.allocated_bytes() + response_.body.allocated_bytes();
  for (const auto& handler : handlers_) bytes += handler ? handler->allocated_bytes() : 0;
  return bytes;
}

std::size_t Call::held_bytes() const noexcept {
  return request_->body.size() + std::max(allocated_bytes(), inherited_bytes_) - inherited_bytes_;
}

}  // namespace tokserve

#include "server/service/service_application.hpp"

#include <exception>
#include <optional>
#include <string>
#include <utility>

#include "core/runtime/memory_budget.hpp"
#include "server/api/failure.hpp"
#include "server/api/routes/router.hpp"
#include "server/service/admission.hpp"
#include "server/service/call_job.hpp"

namespace tokserve::service {
namespace {

// Holds a request's route and its part of the budget, and a call once there is something to answer.
class RouteResponder final : public http::Responder {
 public:
  RouteResponder(Dispatcher& dispatcher, http::Request& request, Owner& owner) noexcept
      : dispatcher_(dispatcher),
        request_(request),
        owner_(owner),
        reservation_(dispatcher.service().budget) {}

  void hold_head(std::size_t bytes) override {
    reservation_.grow_to(bytes);
    reservation_.step_aside();
  }
  void hold_body(std::size_t head_bytes, std::size_t body_bytes) override {
    reservation_.grow_to(head_bytes);
    if (body_bytes > 0) reserve_for_body(dispatcher_.service(), request_, body_bytes, reservation_);
  }
  // An inline call has no reservation yet, and now it stays for a while.
  void hold_response() override { call_->force_reservation(); }
  void step_aside() noexcept override { reservation_.step_aside(); }

  bool admit() override {
    reservation_.release();  // Only now can it be told whether the request is a retry.
    route_ = api::find_route(request_.path());
    const auto failure = refusal_for(dispatcher_.service(), route_, request_, reservation_);
    if (failure) fail(*failure);
    return !failure;
  }
  void refuse(const std::exception_ptr& error) override {
    route_ = api::find_route(request_.path());
    fail(api::to_failure(error));
  }
  void refuse(http::Status status, std::string message) override {
    fail({status, std::move(message)});
  }

  bool start() override {
    open_call();
    return dispatcher_.start(*call_, owner_);
  }
  const http::Response* response() noexcept override {
    return call_ ? &call_->response() : nullptr;
  }
  void resume() override {
    call_->response().body.clear();
    dispatcher_.service().scheduler.resume(*call_);
  }
  void cancel() noexcept override { call_->cancel(); }

  void record(http::Status status, std::size_t response_bytes) noexcept override {
    dispatcher_.record(request_, call_.get(), std::exchange(route_, api::kNoRoute), status,
                       response_bytes);
  }
  void release() noexcept override {
    if (call_) dispatcher_.calls().put_back(std::exchange(call_, nullptr));
    reservation_.release();
  }

 private:
  void open_call() {
    dispatcher_.request_ids().assign(request_);
    call_ = dispatcher_.calls().take();
    call_->begin(route_, request_, reservation_, owner_);
  }

  void fail(const api::Failure& failure) {
    reservation_.release();
    open_call();
    call_->fail(failure);
  }

  Dispatcher& dispatcher_;
  http::Request& request_;
  Owner& owner_;
  std::size_t route_ = api::kNoRoute;
  core::Reservation reservation_;
  std::unique_ptr<CallJob> call_;
};

}  // namespace

std::unique_ptr<http::Responder> ServiceApplication::make_responder(http::Request& request,
                                                                    http::Responder::Owner& owner) {
  return std::make_unique<RouteResponder>(dispatcher_, request, owner);
}

}  // namespace tokserve::service

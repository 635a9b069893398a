#include "server/service/admission.hpp"

#include <openssl/crypto.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/runtime/errors.hpp"
#include "server/api/routes/router.hpp"

namespace tokserve::service {
namespace {

using http::Method;
using http::Status;

// What a request is likely to need at its peak: its body, the parsed text, and its tokens with
// their offsets. Charging for that early sheds a request before it has cost any work.
std::size_t forecast(const core::MemoryBudget& budget, std::size_t body_bytes) noexcept {
  constexpr std::size_t kBytesPerBodyByte = 6;
  // A guess must not shut out a request that might fit.
  return std::min(body_bytes * kBytesPerBodyByte, budget.limit() / 3 * 2);
}

// A retry has nothing to mark it as one, but it has the route and the length of the first try.
std::uint64_t retry_key(std::size_t route, const http::Request& request) noexcept {
  return 1 + route + api::all_routes().size() * request.content_length.value_or(0);
}

std::string_view bearer_token(const http::Request& request) noexcept {
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view given = request.header("authorization").value_or("");
  if (!http::equals_in_any_case(given.substr(0, kScheme.size()), kScheme)) return {};
  return given.substr(std::min(given.find_first_not_of(' ', kScheme.size()), given.size()));
}

bool is_key(std::string_view given, std::string_view key) noexcept {
  // A key of the wrong length takes as long to refuse as any other.
  const bool is_same_length = given.size() == key.size();
  const bool is_same =
      CRYPTO_memcmp(is_same_length ? given.data() : key.data(), key.data(), key.size()) == 0;
  return is_same_length && is_same;
}

// Either header will do, since a gateway may add one and pass its caller's other on.
bool has_key(const http::Request& request, std::string_view key) noexcept {
  return is_key(bearer_token(request), key) ||
         is_key(request.header("x-api-key").value_or(""), key);
}

std::optional<api::Failure> check_method(const api::Route& route, Method method) {
  if (route.method == (method == Method::kHead ? Method::kGet : method)) return std::nullopt;
  return api::Failure{
      .status = Status::kMethodNotAllowed,
      .message = std::string(route.path) + " takes " + std::string(http::method_name(route.method)),
      .headers = route.method == Method::kGet ? "Allow: GET, HEAD\r\n" : "Allow: POST\r\n"};
}

std::optional<api::Failure> check_room(const Service& service, const http::Request& request,
                                       core::Reservation& reservation) {
  const std::size_t body_bytes = request.content_length.value_or(0);
  // The body and its parsed text are both in memory.
  if (body_bytes > service.budget.limit() / 2) {
    return api::to_failure(std::make_exception_ptr(core::TooLarge(service.budget.limit())));
  }
  if (service.scheduler.is_full() && !always_runs_inline(service.settings, body_bytes)) {
    return api::to_failure(core::Overloaded(core::Overloaded::Reason::kQueueFull));
  }
  const std::size_t expected = forecast(service.budget, body_bytes);
  reservation.expect(expected);
  if (!reservation.ask_for(expected)) {
    return api::to_failure(core::Overloaded(core::Overloaded::Reason::kMemory));
  }
  return std::nullopt;
}

}  // namespace

std::optional<api::Failure> refusal_for(const Service& service, std::size_t route,
                                        const http::Request& request,
                                        core::Reservation& reservation) {
  if (route == api::kNoRoute) return api::Failure{Status::kNotFound, "there is no such route"};
  reservation.identify(retry_key(route, request));
  const api::Route& found = api::all_routes()[route];
  if (request.port == http::Port::kMetrics) {
    if (found.path == "/metrics") return check_method(found, request.method);
    return api::Failure{Status::kNotFound, "this port has only /metrics"};
  }
  if (auto failure = check_method(found, request.method)) return failure;
  if (found.kind == api::Route::Kind::kProbe) return std::nullopt;

  const std::string_view key = service.api_key.get();
  if (!key.empty() && !has_key(request, key)) {
    return api::Failure{
        .status = Status::kUnauthorized,
        .message =
            "the API key is missing or wrong; send Authorization: Bearer KEY, or x-api-key: KEY",
        .headers = "WWW-Authenticate: Bearer\r\n"};
  }
  if (found.kind == api::Route::Kind::kStatus) return std::nullopt;

  if (!service.models.is_loaded()) return api::unavailable("the models are still loading");
  return found.kind == api::Route::Kind::kWork ? check_room(service, request, reservation)
                                               : std::nullopt;
}

bool always_runs_inline(const config::Settings& settings, std::size_t body_bytes) noexcept {
  return settings.inline_bytes > 0 && body_bytes <= settings.small_body_bytes();
}

void reserve_for_body(const Service& service, const http::Request& request,
                      std::size_t received_bytes, core::Reservation& reservation) {
  reservation.expect(forecast(service.budget, request.content_length.value_or(0)));
  reservation.grow_to(std::max(forecast(service.budget, received_bytes), received_bytes));
}

}  // namespace tokserve::service

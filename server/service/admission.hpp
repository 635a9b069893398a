#pragma once

#include <cstddef>
#include <optional>

#include "core/runtime/memory_budget.hpp"
#include "server/api/failure.hpp"
#include "server/http/message.hpp"
#include "server/service/service.hpp"

// Decides whether a request may come in, before any work is spent on it.
namespace tokserve::service {

// Why the request is refused from its head alone, if it is.
[[nodiscard]] std::optional<api::Failure> refusal_for(const Service& service, std::size_t route,
                                                      const http::Request& request,
                                                      core::Reservation& reservation);

// Whether a body of this size starts on its I/O thread, however busy that is.
[[nodiscard]] bool always_runs_inline(const config::Settings& settings,
                                      std::size_t body_bytes) noexcept;

// Charges the budget for the bytes of a body that have come, and for the work that they foretell.
// Throws Overloaded or TooLarge.
void reserve_for_body(const Service& service, const http::Request& request,
                      std::size_t received_bytes, core::Reservation& reservation);

}  // namespace tokserve::service

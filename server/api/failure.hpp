#pragma once

#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "core/runtime/errors.hpp"
#include "server/http/message.hpp"

namespace tokserve::api {

// Why a request gets an error for an answer.
struct Failure {
  http::Status status = http::Status::kInternalError;
  std::string message;
  std::string param = {};         // The field at fault, if one is.
  std::string_view headers = {};  // As Response::headers.
  std::optional<core::Overloaded::Reason> shed_for = std::nullopt;
  std::optional<ErrorCause> cause = std::nullopt;  // If the fault is in the body.
};

// The one place where errors become statuses. An unforeseen one is logged, and is a 500.
[[nodiscard]] Failure to_failure(const std::exception_ptr& error);
[[nodiscard]] Failure to_failure(const core::Overloaded& overloaded);
// A 503 that tells the client to try again.
[[nodiscard]] Failure unavailable(std::string message);

// Replaces whatever the response holds. The request's path decides the shape of the body.
void write_failure(const Failure& failure, const http::Request& request, http::Response& response);

}  // namespace tokserve::api

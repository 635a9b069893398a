#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "base/clock.hpp"
#include "server/api/failure.hpp"
#include "server/http/message.hpp"

// An error's message may quote the request, as a template's does, so the log never has it. Every
// word of a line but the request's id is the program's or the operator's.
namespace tokserve::service {

// Both are constants of the program, or empty.
struct LoggedError {
  std::string_view error;  // Such as "unknown_model".
  std::string_view field;  // At the top of the body.
};

[[nodiscard]] LoggedError logged_error(const api::Failure& failure) noexcept;

struct AccessEntry {
  std::string_view route;  // And not the path, which is the client's text.
  http::Status status = http::Status::kOk;
  std::size_t response_bytes = 0;
  Clock::duration duration{};
  std::string_view model = {};
  std::optional<std::size_t> tokens = {};
  LoggedError cause = {};
};

void log_access(const http::Request& request, const AccessEntry& entry) noexcept;

}  // namespace tokserve::service

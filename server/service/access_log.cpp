#include "server/service/access_log.hpp"

#include <chrono>
#include <cstdint>

#include "core/option_table.hpp"
#include "server/api/embedded_files.hpp"
#include "server/log/log.hpp"

namespace tokserve::service {
namespace {

std::string_view name_of(ErrorCause cause) noexcept {
  switch (cause) {
    case ErrorCause::kBadJson: return "bad_json";
    case ErrorCause::kUnknownField: return "unknown_field";
    case ErrorCause::kMissingField: return "missing_field";
    case ErrorCause::kNoTemplate: return "no_template";
    case ErrorCause::kTemplateFailed: return "template_failed";
    case ErrorCause::kTooLong: return "too_long";
    case ErrorCause::kOverLimit: return "over_limit";
    case ErrorCause::kBadValue: break;
  }
  return "bad_value";
}

std::string_view error_of(const api::Failure& failure) noexcept {
  using http::Status;
  if (failure.shed_for) {
    return core::Overloaded::kReasonNames[static_cast<std::size_t>(*failure.shed_for)];
  }
  if (failure.cause) return name_of(*failure.cause);
  switch (failure.status) {
    case Status::kUnauthorized: return "bad_key";
    case Status::kNotFound: return failure.param == "model" ? "unknown_model" : "unknown_route";
    case Status::kMethodNotAllowed: return "bad_method";
    case Status::kRequestTimeout: return "timeout";
    case Status::kContentTooLarge:
    case Status::kHeadersTooLarge: return "too_large";
    case Status::kClientGone: return "client_gone";
    case Status::kInternalError: return "internal";
    case Status::kUnavailable: return "not_ready";
    default: return "bad_http";
  }
}

// A client can make up a field's name, so this returns our own spelling of it: that of the options,
// or of a key in the API's description.
std::string_view known_field(std::string_view param) noexcept {
  const std::string_view name = param.substr(0, param.find_first_of(".["));
  if (name.empty() || name.find('"') != std::string_view::npos) return {};
  if (const core::Option* option = core::find_option(name)) return option->name;
  for (const api::EmbeddedFile& file : api::openapi_files()) {
    const std::string_view text = file.content;
    for (auto at = text.find(name, 1); at != std::string_view::npos; at = text.find(name, at + 1)) {
      if (text[at - 1] == '"' && text.substr(at + name.size()).starts_with("\":")) {
        return text.substr(at, name.size());
      }
    }
  }
  return {};
}

log::Field unless_empty(std::string_view name, std::string_view text) noexcept {
  return text.empty() ? log::Field{name, {}} : log::Field{name, text};
}

}  // namespace

LoggedError logged_error(const api::Failure& failure) noexcept {
  return {error_of(failure), known_field(failure.param)};
}

void log_access(const http::Request& request, const AccessEntry& entry) noexcept {
  const auto micros = std::chrono::ceil<std::chrono::microseconds>(entry.duration).count();
  log::write(config::LogLevel::kInfo, "request",
             {{"id", request.id},
              {"method", http::method_name(request.method)},
              {"route", entry.route},
              {"status", static_cast<std::uint64_t>(entry.status)},
              {"request_bytes", request.content_length.value_or(request.body.size())},
              {"response_bytes", entry.response_bytes},
              {"duration_us", static_cast<std::uint64_t>(micros)},
              unless_empty("model", entry.model),
              entry.tokens ? log::Field{"tokens", *entry.tokens} : log::Field{"tokens", {}},
              unless_empty("error", entry.cause.error),
              unless_empty("field", entry.cause.field)});
}

}  // namespace tokserve::service

#include "server/api/failure.hpp"

#include <new>
#include <utility>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "core/errors.hpp"
#include "core/runtime/errors.hpp"
#include "server/http/request_reader.hpp"
#include "server/log/log.hpp"

namespace tokserve::api {
namespace {

using http::Status;

std::string_view error_type(Status status) noexcept {
  switch (status) {
    case Status::kUnauthorized: return "authentication_error";
    case Status::kNotFound: return "not_found_error";
    case Status::kInternalError: return "internal_error";
    case Status::kUnavailable: return "service_unavailable_error";
    default: return "invalid_request_error";
  }
}

// Errors have the shape of KServe's protocol under all of /v2, known routes or not.
bool has_kserve_errors(std::string_view path) noexcept {
  return path == "/v2" || path.starts_with("/v2/");
}

// The official clients of these two read their own API's shape.
constexpr std::string_view kAnthropicCountPath = "/v1/messages/count_tokens";
constexpr std::string_view kOpenAiCountPath = "/v1/responses/input_tokens";

std::string_view anthropic_error_type(Status status) noexcept {
  switch (status) {
    case Status::kContentTooLarge: return "request_too_large";
    case Status::kInternalError: return "api_error";
    case Status::kUnavailable: return "overloaded_error";
    default: return error_type(status);
  }
}

void write_anthropic_error(const Failure& failure, std::string_view request_id, Output& out) {
  append(out, R"({"type":"error","error":{"type":)");
  append_json_string(out, anthropic_error_type(failure.status));
  append(out, R"(,"message":)");
  append_json_string(out, failure.message);
  append(out, R"(},"request_id":)");
  append_json_string(out, request_id);
  out.push_back('}');
}

// OpenAI's own type, and its code as JSON, which is a word where vLLM has the status.
std::pair<std::string_view, std::string_view> openai_type_and_code(Status status) noexcept {
  constexpr std::string_view kInvalid = "invalid_request_error";
  switch (status) {
    case Status::kUnauthorized: return {kInvalid, R"("invalid_api_key")"};
    case Status::kNotFound: return {kInvalid, R"("model_not_found")"};
    case Status::kInternalError:
    case Status::kUnavailable: return {"server_error", "null"};
    default: return {kInvalid, "null"};
  }
}

void write_openai_error(const Failure& failure, std::string_view type, std::string_view code,
                        Output& out) {
  append(out, R"({"error":{"message":)");
  append_json_string(out, failure.message);
  append(out, R"(,"type":)");
  append_json_string(out, type);
  append(out, R"(,"param":)");
  if (failure.param.empty()) {
    append(out, "null");
  } else {
    append_json_string(out, failure.param);
  }
  append(out, R"(,"code":)");
  append(out, code);
  append(out, "}}");
}

}  // namespace

Failure to_failure(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const InputError& bad) {
    return {.status = Status::kBadRequest,
            .message = bad.what(),
            .param = bad.param(),
            .cause = bad.cause()};
  } catch (const http::ProtocolError& bad) {
    return {bad.status(), bad.what()};
  } catch (const core::UnknownModel& unknown) {
    return {Status::kNotFound, unknown.what(), "model"};
  } catch (const core::TooLarge& large) {
    return {Status::kContentTooLarge, large.what()};
  } catch (const core::Overloaded& overloaded) {
    return to_failure(overloaded);
  } catch (const std::bad_alloc&) {
    return to_failure(core::Overloaded(core::Overloaded::Reason::kMemory));
  } catch (const core::Cancelled& cancelled) {
    return {Status::kClientGone, cancelled.what()};
  } catch (const std::exception& unforeseen) {
    log::write(config::LogLevel::kError, "a request failed", {{"error", unforeseen.what()}});
    return {Status::kInternalError, "an internal error; the server's log has the cause"};
  }
}

Failure to_failure(const core::Overloaded& overloaded) {
  Failure failure = unavailable(overloaded.what());
  failure.shed_for = overloaded.reason();
  return failure;
}

Failure unavailable(std::string message) {
  return {.status = Status::kUnavailable,
          .message = std::move(message),
          .headers = "Retry-After: 1\r\n"};
}

void write_failure(const Failure& failure, const http::Request& request, http::Response& response) {
  response.status = failure.status;
  response.content_type = http::Response::kJson;
  response.headers = failure.headers;
  response.is_partial = false;

  Output& out = response.body;
  out.clear();
  const std::string_view path = request.path();
  if (has_kserve_errors(path)) {
    append(out, R"({"error":)");
    append_json_string(out, failure.message);
    out.push_back('}');
  } else if (path == kAnthropicCountPath) {
    write_anthropic_error(failure, request.id, out);
  } else if (path == kOpenAiCountPath) {
    const auto [type, code] = openai_type_and_code(failure.status);
    write_openai_error(failure, type, code, out);
  } else {
    const std::string code = std::to_string(static_cast<int>(failure.status));
    write_openai_error(failure, error_type(failure.status), code, out);
  }
}

}  // namespace tokserve::api

#include "server/http/response_framer.hpp"

#include <charconv>
#include <ctime>

#include "base/json_writer.hpp"

namespace tokserve::http {
namespace {

// Copying so short a body after its head costs less than having the kernel gather the two.
constexpr std::size_t kMostCopiedBytes = 1024;

std::string_view status_text(Status status) noexcept {
  switch (status) {
    case Status::kOk: return "200 OK";
    case Status::kBadRequest: return "400 Bad Request";
    case Status::kUnauthorized: return "401 Unauthorized";
    case Status::kNotFound: return "404 Not Found";
    case Status::kMethodNotAllowed: return "405 Method Not Allowed";
    case Status::kRequestTimeout: return "408 Request Timeout";
    case Status::kContentTooLarge: return "413 Content Too Large";
    case Status::kExpectationFailed: return "417 Expectation Failed";
    case Status::kHeadersTooLarge: return "431 Request Header Fields Too Large";
    case Status::kUnavailable: return "503 Service Unavailable";
    case Status::kClientGone:
    case Status::kInternalError: break;
  }
  return "500 Internal Server Error";
}

void append_chunk_size(Output& out, std::size_t size) {
  constexpr std::size_t kMostDigits = 2 * sizeof size;
  char* end = out.room(kMostDigits);
  out.set_end(std::to_chars(end, end + kMostDigits, size, 16).ptr);
  append(out, "\r\n");
}

}  // namespace

ResponseFramer::Pieces ResponseFramer::frame(const Request& request, const Response& response,
                                             bool keep_alive, std::string_view date) {
  head_.clear();
  if (!is_mid_response_) {
    // HTTP/1.0 has no chunks, so there the end of the connection ends a body in parts.
    is_chunked_ = response.is_partial && !request.is_http_1_0;
    keeps_alive_ = keep_alive && (is_chunked_ || !response.is_partial);
    write_head(request, response, date);
  }
  is_mid_response_ = response.is_partial;

  const std::string_view body = view(response.body);
  if (request.method == Method::kHead) return {view(head_)};
  if (!is_chunked_ && body.size() <= kMostCopiedBytes) {
    append(head_, body);
    return {view(head_)};
  }
  if (!is_chunked_) return {view(head_), body};
  if (body.empty()) return {view(head_), response.is_partial ? "" : "0\r\n\r\n"};
  append_chunk_size(head_, body.size());
  return {view(head_), body, response.is_partial ? "\r\n" : "\r\n0\r\n\r\n"};
}

void ResponseFramer::write_head(const Request& request, const Response& response,
                                std::string_view date) {
  append(head_, kCommonStart);
  append(head_, status_text(response.status));
  append(head_, "\r\nContent-Type: ");
  append(head_, response.content_type);
  if (is_chunked_) append(head_, "\r\nTransfer-Encoding: chunked");
  if (!response.is_partial) {
    append(head_, "\r\nContent-Length: ");
    append_number(head_, response.body.size());
  }
  if (!keeps_alive_) append(head_, "\r\nConnection: close");
  if (keeps_alive_ && request.is_http_1_0) append(head_, "\r\nConnection: keep-alive");
  append(head_, "\r\nDate: ");
  append(head_, date);
  append(head_, "\r\nX-Request-Id: ");
  append(head_, request.id);
  if (!response.model_hash.empty()) {
    append(head_, "\r\nX-Model-Hash: sha256:");
    append(head_, response.model_hash);
  }
  append(head_, "\r\n");
  append(head_, response.headers);
  append(head_, "\r\n");
}

std::string format_date(std::chrono::system_clock::time_point time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 32> text{};
  // The names are English because the program never leaves the "C" locale.
  return {text.data(),
          std::strftime(text.data(), text.size(), "%a, %d %b %Y %H:%M:%S GMT", &parts)};
}

}  // namespace tokserve::http

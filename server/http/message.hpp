#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "base/output.hpp"

namespace tokserve::http {

enum class Method : std::uint8_t { kGet, kHead, kPost, kOther };

// Which of the server's ports a client has connected to.
enum class Port : std::uint8_t { kApi, kMetrics };

enum class Status : std::uint16_t {
  kOk = 200,
  kBadRequest = 400,
  kUnauthorized = 401,
  kNotFound = 404,
  kMethodNotAllowed = 405,
  kRequestTimeout = 408,
  kContentTooLarge = 413,
  kExpectationFailed = 417,
  kHeadersTooLarge = 431,
  kClientGone = 499,  // Only counted and logged, since nobody is left to send it to.
  kInternalError = 500,
  kUnavailable = 503,
};

// A connection keeps one and refills it, so its strings seldom allocate.
struct Request {
  static constexpr std::size_t kBodyPadding = 64;

  Clock::time_point started_at;  // When its first byte was seen.
  std::string id;                // Visible ASCII.
  Port port = Port::kApi;
  Method method = Method::kOther;
  std::string target;
  std::string headers;  // Each is its name, a colon, its value and a line feed.
  bool is_http_1_0 = false;
  bool keep_alive = false;
  bool expects_continue = false;
  std::optional<std::size_t> content_length;  // Absent if the body comes in chunks.
  std::span<char> body;                       // kBodyPadding bytes after it are readable.

  // About what a head of this length takes: as it came, and in the strings above.
  [[nodiscard]] static std::size_t head_memory(std::size_t length) noexcept { return 3 * length; }
  [[nodiscard]] std::size_t head_memory() const noexcept {
    return head_memory(target.size() + headers.size());
  }

  // Still percent-encoded, without the query.
  [[nodiscard]] std::string_view path() const noexcept;
  // The first value of that name in the query, decoded.
  [[nodiscard]] std::optional<std::string> query_value(std::string_view name) const;
  // The first of that name, which must be given in lower case.
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const noexcept;
  // Whether Accept names the type, which must be given in lower case. A wildcard names none.
  [[nodiscard]] bool names_in_accept(std::string_view media_type) const noexcept;
};

struct Response {
  static constexpr std::string_view kJson = "application/json";

  Status status = Status::kOk;
  std::string_view content_type = kJson;
  std::string_view headers;     // Any further ones, each ending in CRLF. Never a client's text.
  std::string_view model_hash;  // Of the model that answers or refuses, if the route tells.
  Output body;
  bool is_partial = false;  // `body` is a part, and more follows.
};

[[nodiscard]] std::string_view method_name(Method method) noexcept;
// A malformed escape stays as it is.
[[nodiscard]] std::string percent_decoded(std::string_view text);
// `lower` must be in lower case.
[[nodiscard]] bool equals_in_any_case(std::string_view text, std::string_view lower) noexcept;

}  // namespace tokserve::http

#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

#include "base/output.hpp"
#include "server/http/message.hpp"

namespace tokserve::http {

// Puts HTTP around the body of a response, or around each of its parts in turn. It does no I/O.
class ResponseFramer {
 public:
  // Every response starts with this, so it can be sent before the rest is known.
  static constexpr std::string_view kCommonStart = "HTTP/1.1 ";

  // What to send, in order. Valid until the next call or a change to the response.
  using Pieces = std::array<std::string_view, 3>;

  [[nodiscard]] Pieces frame(const Request& request, const Response& response, bool keep_alive,
                             std::string_view date);

  // Whether a part has been framed and the last one has not.
  [[nodiscard]] bool is_mid_response() const noexcept { return is_mid_response_; }
  // What the head said, which is not always what was asked for.
  [[nodiscard]] bool keeps_alive() const noexcept { return keeps_alive_; }

 private:
  void write_head(const Request& request, const Response& response, std::string_view date);

  Output head_;
  bool is_mid_response_ = false;
  bool is_chunked_ = false;
  bool keeps_alive_ = false;
};

// As the Date header wants it.
[[nodiscard]] std::string format_date(std::chrono::system_clock::time_point time);

}  // namespace tokserve::http

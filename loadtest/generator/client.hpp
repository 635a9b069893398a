#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "loadtest/generator/exchange.hpp"

namespace tokserve::loadtest {

enum class Outcome : std::uint8_t {
  kRight,     // The expected status and body, byte for byte.
  kShed,      // A 503 with Retry-After.
  kWrong,     // Any other answer.
  kCutShort,  // The answer began and did not end.
  kLost,      // The server took the whole request and never answered.
  kUnread,    // The server closed the connection without taking the request.
  kRefused,   // There was no connection to be had.
};

// One kept-alive loopback connection with one request at a time. Only connecting can block.
// It registers its socket with the epoll instance, under its own address.
class Client {
 public:
  Client(int epoll, std::uint16_t port);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  // These give the outcome once it is known; the client is then free again. The exchange must
  // last until then. If it expects nothing yet, it learns its answer. With `skims`, chunks are
  // counted and never copied out of the kernel.
  std::optional<Outcome> start(Exchange& exchange, bool skims);
  std::optional<Outcome> on_events(std::uint32_t events, std::span<char> scratch);

  // After kShed.
  [[nodiscard]] std::chrono::seconds retry_after() const noexcept;

 private:
  class AnswerChecker;

  bool connect_to_server();
  void disconnect() noexcept;
  void send_more();
  std::optional<Outcome> take(std::string_view received);
  Outcome on_closed(bool was_reset);

  int epoll_;
  std::uint16_t port_;
  int socket_ = -1;
  bool busy_ = false;
  bool send_failed_ = false;
  std::string_view unsent_;
  std::string unparsed_;  // The start of a header whose end has not come.
  std::unique_ptr<AnswerChecker> checker_;
};

}  // namespace tokserve::loadtest

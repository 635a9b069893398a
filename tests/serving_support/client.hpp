#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace tokserve::test {

struct Answer {
  int status = 0;
  std::map<std::string, std::string> headers;  // By their names as sent.
  std::string body;
};

// A blocking connection to loopback that sends whatever it is told to, valid HTTP or not.
// Its methods throw std::runtime_error if the connection fails or an answer is cut short.
class Client {
 public:
  explicit Client(std::uint16_t port);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  // `headers` are whole lines, each ending in CRLF.
  Answer get(std::string_view path, std::string_view headers = {});
  Answer post(std::string_view path, std::string_view body, std::string_view headers = {});

  void send(std::string_view bytes) const;
  Answer receive(bool is_for_head = false);
  // The status of the next answer, of which it takes only the start. receive() can still follow.
  [[nodiscard]] int peek_status();
  void stop_sending() const;
  // Waits for the end of the connection, and returns whether nothing else came first.
  [[nodiscard]] bool is_closed_next();

 private:
  bool read_more();

  int socket_;
  std::string unread_;
};

[[nodiscard]] std::string post_request(std::string_view path, std::string_view body,
                                       std::string_view headers = {});

}  // namespace tokserve::test

#include "tests/serving_support/client.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <cerrno>
#include <limits>
#include <system_error>

#include "tests/serving_support/eventually.hpp"

namespace tokserve::test {
namespace {

[[noreturn]] void fail(int error, const char* what) {
  throw std::system_error(error, std::generic_category(), what);
}

}  // namespace

Client::Client(std::uint16_t port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval patience{kPatience.count(), 0};
  const int yes = 1;
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    const int error = errno;
    close(socket_);
    fail(error, "connect");
  }
}

Client::~Client() { close(socket_); }

Answer Client::get(std::string_view path, std::string_view headers) {
  send("GET " + std::string(path) + " HTTP/1.1\r\nHost: test\r\n" + std::string(headers) + "\r\n");
  return receive();
}

Answer Client::post(std::string_view path, std::string_view body, std::string_view headers) {
  send(post_request(path, body, headers));
  return receive();
}

void Client::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0) fail(errno, "send");
    bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
}

Answer Client::receive(bool is_for_head) {
  namespace http = boost::beast::http;
  http::response_parser<http::string_body> parser;
  parser.body_limit(std::numeric_limits<std::uint64_t>::max());
  parser.skip(is_for_head);
  while (!parser.is_done()) {
    boost::beast::error_code error = http::error::need_more;
    if (!unread_.empty()) unread_.erase(0, parser.put(boost::asio::buffer(unread_), error));
    if (error == http::error::need_more) {
      error = {};
      if (read_more()) continue;
      if (!parser.got_some()) throw std::runtime_error("closed without an answer");
      parser.put_eof(error);
    }
    if (error) throw std::runtime_error("bad answer: " + error.message());
  }

  Answer answer{static_cast<int>(parser.get().result_int()), {}, std::move(parser.get().body())};
  for (const auto& field : parser.get()) answer.headers.emplace(field.name_string(), field.value());
  return answer;
}

int Client::peek_status() {
  constexpr std::size_t kStatusAt = std::string_view("HTTP/1.1 ").size();
  while (unread_.size() < kStatusAt + 3) {
    if (!read_more()) throw std::runtime_error("closed without an answer");
  }
  return std::stoi(unread_.substr(kStatusAt, 3));
}

void Client::stop_sending() const { shutdown(socket_, SHUT_WR); }

bool Client::is_closed_next() { return unread_.empty() && !read_more(); }

bool Client::read_more() {
  std::array<char, 65536> bytes;
  const ssize_t count = recv(socket_, bytes.data(), bytes.size(), 0);
  if (count < 0) fail(errno, "recv");
  unread_.append(bytes.data(), static_cast<std::size_t>(count));
  return count > 0;
}

std::string post_request(std::string_view path, std::string_view body, std::string_view headers) {
  std::string request = "POST " + std::string(path) + " HTTP/1.1\r\nHost: test\r\n";
  request += "Content-Length: " + std::to_string(body.size()) + "\r\n";
  return request.append(headers).append("\r\n").append(body);
}

}  // namespace tokserve::test

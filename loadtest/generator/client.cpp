#include "loadtest/generator/client.hpp"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <charconv>
#include <system_error>

namespace tokserve::loadtest {

namespace http = boost::beast::http;

// Compares an answer with the expected one as it arrives, and keeps none of it: the generator has
// to spend less on a request than the server does.
class Client::AnswerChecker final : public http::basic_parser<false> {
 public:
  AnswerChecker(Exchange& exchange, bool skims) : exchange_(exchange), skims_(skims) {
    eager(true);
    body_limit(boost::none);
  }

  // Once is_done().
  Outcome conclude() {
    if (answer_.status == 503 && retry_after_) return Outcome::kShed;
    if (!exchange_.expected) {
      if (answer_.status >= 500) return Outcome::kWrong;
      exchange_.expected = std::move(answer_);
      return Outcome::kRight;
    }
    const bool right = equal_so_far_ && answer_.status == exchange_.expected->status &&
                       compared_ == exchange_.expected->body.size();
    return right ? Outcome::kRight : Outcome::kWrong;
  }

  [[nodiscard]] std::chrono::seconds retry_after() const noexcept {
    return std::chrono::seconds{retry_after_.value_or(0)};
  }

  // How many of the next bytes may be given to it without their content.
  [[nodiscard]] std::size_t unwanted_bytes() const noexcept { return skims_ ? chunk_left_ : 0; }

 private:
  using Text = boost::beast::string_view;
  using Error = boost::beast::error_code;

  void on_response_impl(int status, Text /*reason*/, int /*version*/, Error& /*error*/) override {
    answer_.status = status;
  }
  void on_field_impl(http::field field, Text /*name*/, Text value, Error& /*error*/) override {
    if (field != http::field::retry_after) return;
    unsigned seconds = 0;
    if (std::from_chars(value.begin(), value.end(), seconds).ec == std::errc{}) {
      retry_after_ = seconds;
    }
  }
  std::size_t on_body_impl(Text part, Error& /*error*/) override {
    if (!exchange_.expected) {
      answer_.body += part;
    } else if (equal_so_far_) {
      const std::string_view rest = std::string_view(exchange_.expected->body).substr(compared_);
      equal_so_far_ = rest.starts_with(std::string_view(part));
      compared_ += part.size();
    }
    return part.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t left, Text part, Error& error) override {
    if (!skims_) return on_body_impl(part, error);
    chunk_left_ = left - part.size();
    compared_ += part.size();
    return part.size();
  }

  void on_request_impl(http::verb /*method*/, Text /*name*/, Text /*target*/, int /*version*/,
                       Error& /*error*/) override {}
  void on_header_impl(Error& /*error*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*size*/,
                         Error& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/,
                            Error& /*error*/) override {}
  void on_finish_impl(Error& /*error*/) override {}

  Exchange& exchange_;
  bool skims_;
  std::size_t chunk_left_ = 0;
  Answer answer_;
  std::optional<unsigned> retry_after_;
  std::size_t compared_ = 0;
  bool equal_so_far_ = true;
};

Client::Client(int epoll, std::uint16_t port) : epoll_(epoll), port_(port) {}

Client::~Client() { disconnect(); }

std::optional<Outcome> Client::start(Exchange& exchange, bool skims) {
  if (socket_ < 0 && !connect_to_server()) return Outcome::kRefused;
  checker_ = std::make_unique<AnswerChecker>(exchange, skims && exchange.expected);
  busy_ = true;
  unsent_ = exchange.request;
  send_more();
  return std::nullopt;
}

std::optional<Outcome> Client::on_events(std::uint32_t events, std::span<char> scratch) {
  const bool closing = (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR)) != 0;
  if (!busy_) {
    if (closing) disconnect();
    return std::nullopt;
  }
  send_more();
  if ((events & EPOLLIN) == 0 && !closing) return std::nullopt;
  while (true) {
    const std::size_t unwanted = std::min(checker_->unwanted_bytes(), scratch.size());
    const std::size_t most = unwanted > 0 ? unwanted : scratch.size();
    const int flags = MSG_DONTWAIT | (unwanted > 0 ? MSG_TRUNC : 0);
    const ssize_t size = recv(socket_, scratch.data(), most, flags);
    if (size < 0 && errno == EAGAIN) return std::nullopt;
    if (size <= 0) return on_closed(/*was_reset=*/size < 0);
    if (const auto outcome = take({scratch.data(), static_cast<std::size_t>(size)})) {
      busy_ = false;
      // An answer that comes before the request is through leaves the stream out of step.
      if (closing || !unsent_.empty() || !checker_->is_done() || !checker_->keep_alive()) {
        disconnect();
      }
      return outcome;
    }
    // A short read has emptied the socket, which saves the call that would say so.
    if (static_cast<std::size_t>(size) < most && !closing) return std::nullopt;
  }
}

std::chrono::seconds Client::retry_after() const noexcept { return checker_->retry_after(); }

bool Client::connect_to_server() {
  socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (socket_ < 0) throw std::system_error(errno, std::generic_category(), "cannot open a socket");
  const int on = 1;
  setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(port_);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  epoll_event interest{.events = EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, .data = {.ptr = this}};
  if (connect(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      epoll_ctl(epoll_, EPOLL_CTL_ADD, socket_, &interest) != 0) {
    disconnect();
  }
  return socket_ >= 0;
}

void Client::disconnect() noexcept {
  if (socket_ >= 0) close(socket_);
  socket_ = -1;
  send_failed_ = false;
  unparsed_.clear();
}

// A failure is left for the reading side, since an early answer may be waiting there.
void Client::send_more() {
  while (!unsent_.empty() && !send_failed_) {
    const ssize_t size = send(socket_, unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size < 0) {
      send_failed_ = errno != EAGAIN;
      return;
    }
    unsent_.remove_prefix(static_cast<std::size_t>(size));
  }
}

std::optional<Outcome> Client::take(std::string_view received) {
  if (!unparsed_.empty()) received = unparsed_.append(received);
  boost::beast::error_code error;
  while (!received.empty() && !error && !checker_->is_done()) {
    received.remove_prefix(checker_->put(boost::asio::buffer(received), error));
  }
  if (error && error != http::error::need_more) return Outcome::kWrong;
  if (checker_->is_done()) {
    const bool trailing_bytes = !received.empty();
    unparsed_.clear();
    return trailing_bytes ? Outcome::kWrong : checker_->conclude();
  }
  unparsed_ = std::string(received);
  return std::nullopt;
}

Outcome Client::on_closed(bool was_reset) {
  // The kernel tells whether the server took the request: closing on unread bytes sends a reset,
  // and bytes that arrive after the close are never acknowledged.
  int unacknowledged = 0;
  ioctl(socket_, SIOCOUTQ, &unacknowledged);
  const bool taken = !was_reset && unsent_.empty() && unacknowledged == 0;
  disconnect();
  busy_ = false;
  if (checker_->got_some()) return Outcome::kCutShort;
  return taken ? Outcome::kLost : Outcome::kUnread;
}

}  // namespace tokserve::loadtest

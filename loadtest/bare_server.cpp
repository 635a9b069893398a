// What HTTP alone costs: a Beast server on one thread that reads each request and sends a fixed
// answer. It has no timeouts, limits, routes or metrics, and renders its answer only once.
//
//     tokserve-bare PORT ANSWER_BYTES

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <cstring>
#include <iostream>
#include <memory>
#include <optional>
#include <string>

namespace tokserve::loadtest {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;
using ErrorCode = boost::system::error_code;
// As in tokserve, the executor's type is not erased.
using Socket = asio::basic_stream_socket<Tcp, asio::io_context::executor_type>;
using Acceptor = asio::basic_socket_acceptor<Tcp, asio::io_context::executor_type>;

class Connection final : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, const std::string& answer)
      : socket_(std::move(socket)), answer_(answer) {
    socket_.set_option(Tcp::no_delay(true));
    parser_.emplace().eager(true);
  }

  void read() {
    socket_.async_read_some(asio::buffer(input_) + held_,
                            [self = shared_from_this()](ErrorCode error, std::size_t bytes) {
                              if (!error && self->answer(bytes)) self->read();
                            });
  }

 private:
  // Answers the requests that are complete, and returns whether the connection is still good.
  bool answer(std::size_t new_bytes) {
    asio::const_buffer rest(input_.data(), held_ + new_bytes);
    ErrorCode error;
    while (rest.size() > 0 && !error) {
      rest += parser_->put(rest, error);
      if (!parser_->is_done()) continue;
      // A client that waits for each answer leaves room for it, so this never blocks.
      asio::write(socket_, asio::buffer(answer_), error);
      parser_.emplace().eager(true);
    }
    held_ = rest.size();
    std::memmove(input_.data(), rest.data(), held_);
    return held_ < input_.size() && (!error || error == http::error::need_more);
  }

  Socket socket_;
  const std::string& answer_;
  std::array<char, 4096> input_{};
  std::size_t held_ = 0;
  std::optional<http::request_parser<http::string_body>> parser_;
};

void accept_next(Acceptor& acceptor, const std::string& answer) {
  acceptor.async_accept([&](ErrorCode error, Socket socket) {
    if (!error) std::make_shared<Connection>(std::move(socket), answer)->read();
    accept_next(acceptor, answer);
  });
}

void serve(std::uint16_t port, std::size_t answer_bytes) {
  const std::string answer =
      "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: " +
      std::to_string(answer_bytes) + "\r\n\r\n" + std::string(answer_bytes, '1');
  asio::io_context context(BOOST_ASIO_CONCURRENCY_HINT_UNSAFE);
  Acceptor acceptor(context.get_executor(), {asio::ip::address_v4::loopback(), port});
  accept_next(acceptor, answer);
  context.run();
}

}  // namespace
}  // namespace tokserve::loadtest

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::invalid_argument("usage: tokserve-bare PORT ANSWER_BYTES");
    tokserve::loadtest::serve(static_cast<std::uint16_t>(std::stoul(argv[1])), std::stoul(argv[2]));
  } catch (const std::exception& error) {
    std::cerr << "tokserve-bare: " << error.what() << '\n';
    return 2;
  }
}

#include "server/http/listener.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <boost/system/system_error.hpp>
#include <chrono>
#include <sstream>
#include <tuple>
#include <utility>

#include "server/log/log.hpp"

namespace tokserve::http {
namespace {

using namespace std::chrono_literals;

constexpr int kAcceptsInOneTurn = 64;
constexpr Clock::duration kPauseWithoutRoom = 10ms;
constexpr Clock::duration kBetweenWarnings = 10s;

// The kernel would take megabytes from us for each client that does not read: outside the budget,
// but inside a container's limit. This does not limit the bytes that are on their way.
void limit_unsent_bytes(int socket) noexcept {
  const int bytes = 256 * kKiB;
  setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes);
}

}  // namespace

Listener::Listener(const config::Settings& settings, std::atomic<std::size_t>& open_connections,
                   std::deque<IoThread>& threads, Port port)
    : max_connections_(settings.limits.max_connections),
      open_connections_(open_connections),
      threads_(threads),
      port_(port),
      acceptor_(threads.front().executor()),
      pause_(threads.front().executor()) {
  const bool is_api = port == Port::kApi;
  const std::string number =
      std::to_string(is_api ? settings.port : settings.metrics_port.value_or(0));
  try {
    Tcp::resolver resolver(acceptor_.get_executor());
    const Tcp::endpoint wanted =
        *resolver.resolve(settings.host, number, Tcp::resolver::passive).begin();
    acceptor_.open(wanted.protocol());
    acceptor_.set_option(Acceptor::reuse_address(true));
    limit_unsent_bytes(acceptor_.native_handle());  // Its connections inherit that.
    acceptor_.bind(wanted);
    acceptor_.listen();
    acceptor_.non_blocking(true);
    endpoint_ = acceptor_.local_endpoint();
  } catch (const boost::system::system_error& error) {
    throw config::SettingsError("cannot listen on --host " + settings.host +
                                (is_api ? " --port " : " --metrics-port ") + number + ": " +
                                error.code().message());
  }
  asio::post(acceptor_.get_executor(), [this] { accept_some(); });
}

std::string Listener::address() const {
  std::ostringstream text;
  text << endpoint_;
  return text.str();
}

void Listener::close() {
  asio::post(acceptor_.get_executor(), [this] {
    // To their clients these are connected already, and closing would reset them.
    for (int i = 0; i < Acceptor::max_listen_connections; ++i) {
      if (accept_one() != Outcome::kAccepted) break;
    }
    ErrorCode ignored;
    std::ignore = acceptor_.close(ignored);
    pause_.cancel();
  });
}

void Listener::drain(Clock::time_point deadline) {
  close();
  asio::post(acceptor_.get_executor(), [this, deadline] {
    for (IoThread& thread : threads_) thread.drain(deadline);
  });
}

void Listener::accept_some() {
  if (!acceptor_.is_open()) return;
  Outcome outcome = Outcome::kAccepted;
  for (int i = 0; i < kAcceptsInOneTurn && outcome == Outcome::kAccepted; ++i) {
    outcome = accept_one();
  }
  const auto again = [this](ErrorCode /*error*/) { accept_some(); };
  if (outcome == Outcome::kNoRoom) {
    // The socket stays readable, so waiting on it would spin. New clients wait in the backlog.
    pause_.expires_after(kPauseWithoutRoom);
    pause_.async_wait(again);
  } else {
    acceptor_.async_wait(Acceptor::wait_read, again);
  }
}

Listener::Outcome Listener::accept_one() {
  const auto no_room = [this](std::string_view why) {
    if (Clock::now() >= next_warning_) {
      next_warning_ = Clock::now() + kBetweenWarnings;
      log::write(config::LogLevel::kWarning, "new connections have to wait", {{"reason", why}});
    }
    return Outcome::kNoRoom;
  };
  if (open_connections_ >= max_connections_) {
    return no_room("--max-connections are open");
  }

  IoThread& thread = threads_[next_thread_];
  ErrorCode error;
  Socket socket = acceptor_.accept(thread.executor(), error);
  if (error == asio::error::would_block || error == asio::error::connection_aborted) {
    return Outcome::kNoneWaiting;
  }
  if (error) return no_room(error.message());

  ++open_connections_;
  thread.adopt(std::move(socket), port_);
  next_thread_ = (next_thread_ + 1) % threads_.size();
  return Outcome::kAccepted;
}

}  // namespace tokserve::http

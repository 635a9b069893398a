#include "server/server.hpp"

#include <deque>
#include <optional>
#include <utility>

#include "server/http/io_thread.hpp"
#include "server/http/listener.hpp"
#include "server/log.hpp"
#include "server/service.hpp"

namespace tokserve {
namespace {

std::deque<http::IoThread> make_io_threads(Service& service) {
  std::deque<http::IoThread> threads;
  for (std::size_t i = 0; i < service.settings.io_threads; ++i) threads.emplace_back(service, i);
  return threads;
}

}  // namespace

struct Server::Parts {
  explicit Parts(Settings settings)
      : service(std::move(settings)),
        threads(make_io_threads(service)),
        listener(service, threads, http::Port::kApi) {
    if (service.settings.metrics_port)
      metrics_listener.emplace(service, threads, http::Port::kMetrics);
  }

  ~Parts() {
    stop(Clock::now());
    // A worker may still be inside its last post to a thread's event loop.
    service.scheduler.stop();
  }

  void stop(Clock::time_point deadline) {
    if (std::exchange(is_stopped, true)) return;
    if (metrics_listener) metrics_listener->close();
    listener.drain(deadline);
    std::size_t cut_off = 0;
    for (http::IoThread& thread : threads) cut_off += thread.join();
    if (cut_off > 0) {
      write_log(LogLevel::kWarning, "requests were cut off by the shutdown", {{"count", cut_off}});
    }
  }

  Service service;
  std::deque<http::IoThread> threads;
  http::Listener listener;
  std::optional<http::Listener> metrics_listener;
  bool is_stopped = false;
};

Server::Server(Settings settings) : parts_(std::make_unique<Parts>(std::move(settings))) {
  for (http::IoThread& thread : parts_->threads) thread.start();
}

Server::~Server() = default;

void Server::announce_stop() noexcept { service().is_draining = true; }

void Server::stop() {
  announce_stop();
  parts_->stop(Clock::now() + service().settings.drain_timeout);
}

std::uint16_t Server::port() const noexcept { return parts_->listener.port(); }
std::string Server::address() const { return parts_->listener.address(); }
std::optional<std::string> Server::metrics_address() const {
  const std::optional<http::Listener>& listener = parts_->metrics_listener;
  return listener ? std::optional(listener->address()) : std::nullopt;
}
Service& Server::service() noexcept { return parts_->service; }

}  // namespace tokserve

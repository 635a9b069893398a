#include "server/service/server.hpp"

#include <deque>
#include <utility>
#include <vector>

#include "server/http/transport.hpp"
#include "server/service/service.hpp"
#include "server/service/service_application.hpp"

namespace tokserve::service {

struct Server::Parts {
  explicit Parts(config::Settings settings)
      : service(std::move(settings)),
        transport(service.settings, make_applications(), service.connections) {}

  ~Parts() {
    transport.stop(Clock::now());
    // A worker may still be inside its last post to a thread's event loop.
    service.scheduler.stop();
  }

  std::vector<http::Application*> make_applications() {
    std::vector<http::Application*> made(service.settings.io_threads);
    for (std::size_t i = 0; i < made.size(); ++i) made[i] = &applications.emplace_back(service, i);
    return made;
  }

  Service service;
  std::deque<ServiceApplication> applications;
  http::Transport transport;
};

Server::Server(config::Settings settings) : parts_(std::make_unique<Parts>(std::move(settings))) {
  parts_->transport.start();
}

Server::~Server() = default;

void Server::announce_stop() noexcept { service().is_draining = true; }

void Server::stop() {
  announce_stop();
  parts_->transport.stop(Clock::now() + service().settings.drain_timeout);
}

std::uint16_t Server::port() const noexcept { return parts_->transport.port(); }
std::string Server::address() const { return parts_->transport.address(); }
std::optional<std::string> Server::metrics_address() const {
  return parts_->transport.metrics_address();
}
Service& Server::service() noexcept { return parts_->service; }

}  // namespace tokserve::service

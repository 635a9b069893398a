#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "config/settings.hpp"

namespace tokserve::service {

struct Service;

// The HTTP server with all its threads. It answers from the moment that it is made, and is ready
// once models are published to service().models. One thread controls it.
class Server {
 public:
  // Throws SettingsError if it cannot listen.
  explicit Server(config::Settings settings);
  // Cuts off any requests in progress, unless stop() has let them finish.
  ~Server();

  // Turns /ready to 503 and changes nothing else, so that load balancers can look elsewhere.
  void announce_stop() noexcept;
  // Stops listening, and returns when every request is answered or the drain timeout is over.
  void stop();

  [[nodiscard]] std::uint16_t port() const noexcept;
  [[nodiscard]] std::string address() const;  // The host and the port, as in a URL.
  [[nodiscard]] std::optional<std::string> metrics_address() const;  // Of --metrics-port.
  [[nodiscard]] Service& service() noexcept;

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace tokserve::service

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/clock.hpp"
#include "config/settings.hpp"
#include "server/http/responder.hpp"

namespace tokserve::http {

// The listening sockets and the I/O threads. It keeps Asio's headers from the layers above.
class Transport {
 public:
  // It has a thread for each application. They, the settings and the count must outlive it.
  // Throws SettingsError if it cannot listen where the settings say.
  Transport(const config::Settings& settings, std::span<Application* const> applications,
            std::atomic<std::size_t>& open_connections);
  ~Transport();

  void start();  // Once started, it must be stopped.
  // Stops listening, and waits for the requests in progress, at most until the deadline.
  void stop(Clock::time_point deadline);

  [[nodiscard]] std::uint16_t port() const noexcept;
  [[nodiscard]] std::string address() const;  // As in a URL.
  [[nodiscard]] std::optional<std::string> metrics_address() const;

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace tokserve::http

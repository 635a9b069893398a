#include "server/http/transport.hpp"

#include <deque>
#include <utility>

#include "server/http/io_thread.hpp"
#include "server/http/listener.hpp"
#include "server/log/log.hpp"

namespace tokserve::http {

struct Transport::Parts {
  std::deque<IoThread> threads;
  std::optional<Listener> listener;
  std::optional<Listener> metrics_listener;
  bool is_stopped = false;
};

Transport::Transport(const config::Settings& settings, std::span<Application* const> applications,
                     std::atomic<std::size_t>& open_connections)
    : parts_(std::make_unique<Parts>()) {
  for (Application* application : applications) {
    parts_->threads.emplace_back(*application, settings.limits, open_connections);
  }
  parts_->listener.emplace(settings, open_connections, parts_->threads, Port::kApi);
  if (settings.metrics_port) {
    parts_->metrics_listener.emplace(settings, open_connections, parts_->threads, Port::kMetrics);
  }
}

Transport::~Transport() = default;

void Transport::start() {
  for (IoThread& thread : parts_->threads) thread.start();
}

void Transport::stop(Clock::time_point deadline) {
  if (std::exchange(parts_->is_stopped, true)) return;
  if (parts_->metrics_listener) parts_->metrics_listener->close();
  parts_->listener->drain(deadline);
  std::size_t cut_off = 0;
  for (IoThread& thread : parts_->threads) cut_off += thread.join();
  if (cut_off > 0) {
    log::write(config::LogLevel::kWarning, "requests were cut off by the shutdown",
               {{"count", cut_off}});
  }
}

std::uint16_t Transport::port() const noexcept { return parts_->listener->port(); }
std::string Transport::address() const { return parts_->listener->address(); }
std::optional<std::string> Transport::metrics_address() const {
  const std::optional<Listener>& listener = parts_->metrics_listener;
  return listener ? std::optional(listener->address()) : std::nullopt;
}

}  // namespace tokserve::http

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>

#include "base/clock.hpp"
#include "config/settings.hpp"
#include "server/http/asio.hpp"
#include "server/http/io_thread.hpp"
#include "server/http/message.hpp"

namespace tokserve::http {

// Accepts connections on the first I/O thread, and deals them out to all in turn.
// It must outlive the run of that thread.
class Listener {
 public:
  // Throws SettingsError if it cannot listen where the settings say.
  Listener(const config::Settings& settings, std::atomic<std::size_t>& open_connections,
           std::deque<IoThread>& threads, Port port);

  [[nodiscard]] std::uint16_t port() const noexcept { return endpoint_.port(); }
  [[nodiscard]] std::string address() const;  // As in a URL: "127.0.0.1:8080", "[::1]:8080".

  // Takes the connections that wait, and stops listening. Any thread may call it, once.
  void close();
  // Closes, and then has every thread drain. Close any other listener first.
  void drain(Clock::time_point deadline);

 private:
  enum class Outcome : std::uint8_t { kAccepted, kNoneWaiting, kNoRoom };

  void accept_some();
  [[nodiscard]] Outcome accept_one();

  std::size_t max_connections_;
  std::atomic<std::size_t>& open_connections_;
  std::deque<IoThread>& threads_;
  Port port_;
  Acceptor acceptor_;
  Timer pause_;
  Tcp::endpoint endpoint_;
  std::size_t next_thread_ = 0;
  Clock::time_point next_warning_;
};

}  // namespace tokserve::http

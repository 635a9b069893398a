#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "base/clock.hpp"
#include "config/settings.hpp"
#include "server/http/asio.hpp"
#include "server/http/message.hpp"
#include "server/http/responder.hpp"

namespace tokserve::http {

class Connection;

// A thread with an event loop and connections of its own, so that they need no locks.
// It enforces their deadlines in one sweep, which is cheaper than a timer for each.
class IoThread {
 public:
  using Connections = std::list<std::shared_ptr<Connection>>;

  static constexpr Clock::duration kSweepInterval = std::chrono::milliseconds{50};

  // All must outlive it. `open_connections` counts those of all threads.
  IoThread(Application& application, const config::Limits& limits,
           std::atomic<std::size_t>& open_connections);

  // Any thread may call these.
  [[nodiscard]] Executor executor() noexcept { return context_.get_executor(); }
  void start();  // Once started, it must be drained and joined.
  // The socket must be on this executor, and already counted as open.
  void adopt(Socket socket, Port port);
  // Closes each connection once it has no request, and all that are left at the deadline.
  // Then the thread ends. No socket may be adopted after it.
  void drain(Clock::time_point deadline);
  // Returns how many requests the deadline cut off.
  std::size_t join();

  // These are for its connections.
  [[nodiscard]] Application& application() noexcept { return application_; }
  [[nodiscard]] const config::Limits& limits() const noexcept { return limits_; }
  [[nodiscard]] std::string_view date() const noexcept { return date_; }
  [[nodiscard]] bool is_draining() const noexcept { return drain_deadline_.has_value(); }
  // Whether this round of the loop is still young. It counts from the first call in the round.
  [[nodiscard]] bool has_spare_time();
  // The caller must hold the connection, which this lets go of.
  void forget(Connections::iterator connection) noexcept;

 private:
  void run();
  void sweep();

  asio::io_context context_{1};
  Timer timer_{executor()};
  Application& application_;
  const config::Limits& limits_;
  std::atomic<std::size_t>& open_connections_;
  Connections connections_;
  std::string date_;
  std::optional<Clock::time_point> drain_deadline_;
  std::optional<Clock::time_point> round_began_at_;
  std::size_t cut_off_ = 0;
  std::thread thread_;
};

}  // namespace tokserve::http

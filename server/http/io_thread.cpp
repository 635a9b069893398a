#include "server/http/io_thread.hpp"

#include <exception>
#include <utility>

#include "base/process.hpp"
#include "server/http/connection.hpp"
#include "server/http/response_framer.hpp"
#include "server/log/log.hpp"

namespace tokserve::http {

IoThread::IoThread(Application& application, const config::Limits& limits,
                   std::atomic<std::size_t>& open_connections)
    : application_(application), limits_(limits), open_connections_(open_connections) {}

void IoThread::start() {
  sweep();
  thread_ = std::thread([this] { run(); });
}

void IoThread::run() {
  name_this_thread("tokserve-io");
  while (!context_.stopped()) {
    try {
      context_.run();
    } catch (const std::exception& error) {
      log::write(config::LogLevel::kError, "a connection failed", {{"error", error.what()}});
    }
  }
}

void IoThread::adopt(Socket socket, Port port) {
  asio::post(executor(), [this, port, adopted = std::move(socket)]() mutable {
    try {
      connections_.push_front(std::make_shared<Connection>(*this, std::move(adopted), port));
    } catch (...) {
      --open_connections_;
      throw;
    }
    const std::shared_ptr<Connection> connection = connections_.front();
    connection->start(connections_.begin());
  });
}

bool IoThread::has_spare_time() {
  constexpr Clock::duration kSpareTimeInRound = std::chrono::milliseconds{5};
  if (round_began_at_) return Clock::now() - *round_began_at_ < kSpareTimeInRound;
  // Handlers run in order, so this one comes after all that are ready now.
  asio::post(executor(), [this] { round_began_at_.reset(); });
  round_began_at_ = Clock::now();
  return true;
}

void IoThread::forget(Connections::iterator connection) noexcept {
  connections_.erase(connection);
  --open_connections_;
}

void IoThread::drain(Clock::time_point deadline) {
  asio::post(executor(), [this, deadline] {
    drain_deadline_ = deadline;
    timer_.cancel();  // It sweeps at once.
  });
}

std::size_t IoThread::join() {
  if (thread_.joinable()) thread_.join();
  return cut_off_;
}

void IoThread::sweep() {
  // While the timer waits, the loop has work and runs on.
  if (is_draining() && connections_.empty()) return;
  timer_.expires_after(kSweepInterval);
  timer_.async_wait([this](ErrorCode /*error*/) { sweep(); });

  const Clock::time_point now = Clock::now();
  const bool is_out_of_time = drain_deadline_ && now + kSweepInterval >= *drain_deadline_;
  date_ = format_date(std::chrono::system_clock::now());
  for (auto next = connections_.begin(); next != connections_.end();) {
    const std::shared_ptr<Connection>& listed = *next++;
    if (!is_out_of_time && !listed->is_due(now)) continue;
    const std::shared_ptr<Connection> connection = listed;  // It may leave the list.
    if (!is_out_of_time) {
      connection->attend(now);
    } else {
      if (connection->has_request()) ++cut_off_;
      connection->close();
    }
  }
  application_.tick(now);
}

}  // namespace tokserve::http

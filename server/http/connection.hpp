#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>

#include "base/clock.hpp"
#include "server/http/asio.hpp"
#include "server/http/io_thread.hpp"
#include "server/http/request_reader.hpp"
#include "server/http/responder.hpp"
#include "server/http/response_framer.hpp"

namespace tokserve::http {

// One client's socket: it reads a request, has it answered, sends the answer, and starts over.
// Only its IoThread may call it. That thread holds it until it is closed and no worker has its
// request.
class Connection final : public std::enable_shared_from_this<Connection>, private Responder::Owner {
 public:
  Connection(IoThread& thread, Socket socket, Port port);

  void start(IoThread::Connections::iterator place);
  // Drops whatever is in progress.
  void close() noexcept;

  [[nodiscard]] bool has_request() const noexcept { return has_request_; }
  // Whether the sweep should call attend(), which acts on deadlines and looks for gone clients.
  [[nodiscard]] bool is_due(Clock::time_point now) const noexcept {
    return now >= next_attention_ || (state_ == State::kIdle && thread_.is_draining());
  }
  void attend(Clock::time_point now);

 private:
  enum class State : std::uint8_t {
    kIdle,       // Waiting for the first byte of a request.
    kHead,       // Reading its head.
    kBody,       // Reading its body.
    kWorking,    // The workers have its request.
    kSending,    // Sending its answer, or a part of it.
    kSkipping,   // Reading past the body of a request that was answered without it.
    kLingering,  // Waiting for the client to close too.
    kClosed,
  };

  void enter(State state, Clock::duration timeout) noexcept;
  void advance() noexcept;
  // Each of these returns false if it has begun to wait, and true if there is more to do now.
  [[nodiscard]] bool step();
  [[nodiscard]] bool begin_request();
  [[nodiscard]] bool read_head();
  [[nodiscard]] bool read_body();
  [[nodiscard]] bool start_answer();
  [[nodiscard]] bool send();
  [[nodiscard]] bool after_sending();
  [[nodiscard]] bool wait_for_bytes();

  void on_read(ErrorCode error, std::size_t bytes) noexcept;
  void on_read_interrupted();
  void on_response() noexcept override;
  bool has_spare_time() override { return thread_.has_spare_time(); }

  void refuse(const std::exception_ptr& error, bool can_skip_body);
  void refuse_unfinished(Status status, const char* message);
  void send_refusal(bool can_skip_body);
  void begin_sending();
  void resume();
  void end_request(Status status) noexcept;
  void let_go_of_request() noexcept;
  [[nodiscard]] bool has_idled_enough(Clock::time_point now) const noexcept;
  [[nodiscard]] bool is_client_gone();

  State state_ = State::kIdle;
  Clock::time_point next_attention_;
  IoThread& thread_;
  const config::Limits& limits_;
  IoThread::Connections::iterator place_;
  Socket socket_;
  Clock::time_point entered_at_;
  Clock::time_point deadline_;
  bool holds_buffer_ = false;  // An idle connection soon gives up its read buffer.

  RequestReader reader_;
  bool has_request_ = false;  // One has begun, and has not been counted yet.
  std::unique_ptr<Responder> responder_;

  ResponseFramer framer_;
  std::array<asio::const_buffer, 3> unsent_;
  std::size_t sent_early_ = 0;  // Of ResponseFramer::kCommonStart.
  std::size_t response_bytes_ = 0;
  bool keeps_alive_ = false;
  bool must_skip_body_ = false;
};

}  // namespace tokserve::http

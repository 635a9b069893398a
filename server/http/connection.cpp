#include "server/http/connection.hpp"

#include <poll.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "server/log/log.hpp"

namespace tokserve::http {
namespace {

using namespace std::chrono_literals;

// Closing a socket with unread input resets it, and the client may then lose the answer.
constexpr Clock::duration kLinger = 2s;
constexpr Clock::duration kIdleBeforeBufferGoes = 1s;
// A client that was active this recently may have a request on the wire. So a drain waits for
// it, and that request's answer can tell the client to close.
constexpr Clock::duration kIdleBeforeDrainCloses = 500ms;
// A request whose client is this slow lets younger ones use the room that is kept for the oldest.
constexpr Clock::duration kSlowClient = 1s;
// Each look is a system call, and under overload a whole queue of clients is waiting.
constexpr Clock::duration kBetweenLooksAtClient = 250ms;

int poll_events(Socket& socket) noexcept {
  pollfd polled{socket.native_handle(), POLLRDHUP, 0};
  return poll(&polled, 1, 0) > 0 ? polled.revents : 0;
}

// Returns how many bytes are left.
std::size_t consume(std::span<asio::const_buffer> buffers, std::size_t bytes) noexcept {
  std::size_t left = 0;
  for (asio::const_buffer& buffer : buffers) {
    const std::size_t taken = std::min(bytes, buffer.size());
    buffer += taken;
    bytes -= taken;
    left += buffer.size();
  }
  return left;
}

}  // namespace

Connection::Connection(IoThread& thread, Socket socket, Port port)
    : thread_(thread),
      limits_(thread.limits()),
      socket_(std::move(socket)),
      reader_(limits_),
      responder_(thread.application().make_responder(reader_.request(), *this)) {
  reader_.request().port = port;
}

void Connection::start(IoThread::Connections::iterator place) {
  place_ = place;
  ErrorCode error;
  std::ignore = socket_.set_option(Tcp::no_delay(true), error);
  if (socket_.non_blocking(true, error)) return close();
  enter(State::kIdle, limits_.header_timeout);
  advance();
}

void Connection::enter(State state, Clock::duration timeout) noexcept {
  state_ = state;
  entered_at_ = Clock::now();
  deadline_ = entered_at_ + timeout;
  next_attention_ = deadline_;
  if (state == State::kIdle) {
    next_attention_ = entered_at_ + std::min(timeout, kIdleBeforeBufferGoes);
  } else if (state == State::kBody || state == State::kSending) {
    next_attention_ = entered_at_ + std::min(timeout, kSlowClient);
  }
}

void Connection::advance() noexcept {
  try {
    while (step()) {
    }
  } catch (const std::exception& error) {
    log::write(config::LogLevel::kError, "a connection failed", {{"error", error.what()}});
    close();
  }
}

bool Connection::step() {
  switch (state_) {
    case State::kIdle: return begin_request();
    case State::kHead: return read_head();
    case State::kBody: return read_body();
    case State::kSending: return send();
    case State::kSkipping:
      if (!reader_.skip_body()) return wait_for_bytes();
      enter(State::kIdle, limits_.idle_timeout);
      return true;
    case State::kLingering: reader_.drop_input(); return wait_for_bytes();
    case State::kWorking:
    case State::kClosed: break;
  }
  return false;
}

bool Connection::begin_request() {
  if (!reader_.begin()) return wait_for_bytes();
  has_request_ = true;
  response_bytes_ = 0;
  state_ = State::kHead;
  deadline_ = next_attention_ = reader_.request().started_at + limits_.header_timeout;
  return true;
}

bool Connection::read_head() {
  Request& request = reader_.request();
  try {
    if (!reader_.read_head()) {
      responder_->hold_head(reader_.head_bytes_held());
      return wait_for_bytes();
    }
  } catch (const std::exception&) {
    refuse(std::current_exception(), /*can_skip_body=*/false);
    return true;
  }

  if (!responder_->admit()) {
    reader_.drop_body();
    // A client that asked first may or may not send its body now.
    send_refusal(/*can_skip_body=*/!request.expects_continue);
    return true;
  }
  if (request.expects_continue) {
    constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
    ErrorCode error;
    if (socket_.write_some(asio::buffer(kContinue), error) != kContinue.size()) {
      close();  // It has left earlier answers unread.
      return false;
    }
  }
  enter(State::kBody, limits_.body_timeout);
  return true;
}

bool Connection::read_body() {
  try {
    if (!reader_.read_body()) {
      responder_->hold_body(reader_.head_bytes_held(), reader_.body_bytes_held());
      return wait_for_bytes();
    }
  } catch (const std::exception&) {
    refuse(std::current_exception(), /*can_skip_body=*/true);
    return true;
  }
  return start_answer();
}

bool Connection::start_answer() {
  keeps_alive_ = reader_.request().keep_alive;
  must_skip_body_ = false;
  if (responder_->start()) {
    begin_sending();
    return true;
  }
  enter(State::kWorking, kBetweenLooksAtClient);
  return false;
}

void Connection::refuse(const std::exception_ptr& error, bool can_skip_body) {
  reader_.drop_body();
  responder_->refuse(error);
  send_refusal(can_skip_body);
}

void Connection::refuse_unfinished(Status status, const char* message) {
  reader_.drop_body();
  responder_->refuse(status, message);
  send_refusal(/*can_skip_body=*/false);
}

// Answers a request whose body has not all been read.
void Connection::send_refusal(bool can_skip_body) {
  const Request& request = reader_.request();
  keeps_alive_ = can_skip_body && request.keep_alive && request.content_length.has_value();
  must_skip_body_ = true;
  begin_sending();
}

void Connection::on_response() noexcept {
  asio::post(thread_.executor(), [self = shared_from_this()] {
    self->state_ = State::kSending;
    // An error cannot follow the start of an answer; only a cut can tell the client.
    const bool has_failed_midway =
        self->framer_.is_mid_response() && self->responder_->response()->status != Status::kOk;
    if (!self->socket_.is_open() || has_failed_midway) return self->close();
    self->begin_sending();
    self->advance();
  });
}

void Connection::begin_sending() {
  const Response& response = *responder_->response();
  const ResponseFramer::Pieces pieces = framer_.frame(
      reader_.request(), response, keeps_alive_ && !thread_.is_draining(), thread_.date());
  std::ranges::transform(pieces, unsent_.begin(), [](std::string_view piece) {
    return asio::const_buffer(piece.data(), piece.size());
  });
  consume(unsent_, std::exchange(sent_early_, 0));
  response_bytes_ += response.body.size();
  if (!response.is_partial) end_request(response.status);
  enter(State::kSending, limits_.body_timeout);
}

bool Connection::send() {
  ErrorCode error;
  const bool is_one_piece = unsent_[1].size() + unsent_[2].size() == 0;
  const std::size_t written =
      is_one_piece ? socket_.write_some(unsent_[0], error) : socket_.write_some(unsent_, error);
  if (consume(unsent_, written) == 0) return after_sending();
  if (error && error != asio::error::would_block) {
    close();
    return false;
  }
  responder_->hold_response();
  socket_.async_write_some(unsent_,
                           [self = shared_from_this()](ErrorCode failed, std::size_t sent) {
                             if (failed) return self->close();
                             consume(self->unsent_, sent);
                             self->advance();
                           });
  return false;
}

bool Connection::after_sending() {
  if (framer_.is_mid_response()) {
    resume();
    return false;
  }
  let_go_of_request();
  reader_.shrink();
  if (!framer_.keeps_alive()) {
    ErrorCode ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
    enter(State::kLingering, kLinger);
  } else if (must_skip_body_) {
    enter(State::kSkipping, limits_.body_timeout);
  } else {
    enter(State::kIdle, limits_.idle_timeout);
    // Asio tries each read at once, and right after an answer that is a system call for nothing.
    // On a busy thread, the next request has often come by the time that the others have had a
    // turn.
    asio::post(thread_.executor(), [self = shared_from_this()] { self->advance(); });
    return false;
  }
  return true;
}

void Connection::resume() {
  responder_->resume();
  enter(State::kWorking, kBetweenLooksAtClient);
}

void Connection::end_request(Status status) noexcept {
  has_request_ = false;
  responder_->record(status, response_bytes_);
}

void Connection::let_go_of_request() noexcept {
  reader_.drop_body();
  responder_->release();
}

bool Connection::wait_for_bytes() {
  if (holds_buffer_) {
    const std::span<char> space = reader_.space();
    socket_.async_read_some(asio::mutable_buffer(space.data(), space.size()),
                            [self = shared_from_this()](ErrorCode error, std::size_t bytes) {
                              self->on_read(error, bytes);
                            });
  } else {
    socket_.async_wait(Socket::wait_read, [self = shared_from_this()](ErrorCode error) {
      self->holds_buffer_ = !error;
      self->on_read(error, 0);
    });
  }
  return false;
}

void Connection::on_read(ErrorCode error, std::size_t bytes) noexcept {
  if (state_ == State::kClosed) return;
  try {
    if (!error) {
      reader_.received(bytes);
    } else if (error == asio::error::operation_aborted) {
      on_read_interrupted();
    } else if (error == asio::error::eof && has_request_) {
      refuse_unfinished(Status::kBadRequest,
                        "the connection was closed before the request was complete");
    } else {
      close();
    }
  } catch (const std::exception&) {
    close();
  }
  advance();
}

// attend() cancels the read and leaves the rest to this, so bytes that came first still count.
void Connection::on_read_interrupted() {
  if (has_request_) {
    const bool is_head = state_ == State::kHead;
    return refuse_unfinished(Status::kRequestTimeout,
                             is_head ? "the headers took longer than --header-timeout"
                                     : "the body took longer than --body-timeout");
  }
  ErrorCode ignored;
  if (socket_.available(ignored) > 0 && Clock::now() < deadline_) {
    holds_buffer_ = true;
  } else if (has_idled_enough(Clock::now())) {
    close();
  } else {
    reader_.release_memory();
    holds_buffer_ = false;
    next_attention_ = deadline_;
  }
}

bool Connection::has_idled_enough(Clock::time_point now) const noexcept {
  return now >= deadline_ || (thread_.is_draining() && now - entered_at_ >= kIdleBeforeDrainCloses);
}

void Connection::attend(Clock::time_point now) {
  if ((state_ == State::kBody || state_ == State::kSending) && now < deadline_) {
    next_attention_ = std::min(deadline_, now + kSlowClient);
    return responder_->step_aside();
  }
  ErrorCode ignored;
  switch (state_) {
    case State::kIdle:
      if (now < next_attention_ && !has_idled_enough(now)) break;
      [[fallthrough]];
    case State::kHead:
    case State::kBody: std::ignore = socket_.cancel(ignored); break;
    case State::kWorking:
      next_attention_ = now + kBetweenLooksAtClient;
      if (socket_.is_open() && is_client_gone()) close();
      break;
    case State::kSending:
    case State::kSkipping:
    case State::kLingering: close(); break;
    case State::kClosed: break;
  }
}

// A client that has closed looks just like one that has only stopped sending and still waits.
// Sending the bytes that start every answer tells them apart: the first resets the connection.
bool Connection::is_client_gone() {
  const bool has_stopped_sending = (poll_events(socket_) & POLLRDHUP) != 0;
  if (has_stopped_sending && sent_early_ == 0 && !framer_.is_mid_response()) {
    ErrorCode ignored;
    sent_early_ = socket_.write_some(asio::buffer(ResponseFramer::kCommonStart), ignored);
  }
  return has_stopped_sending && (poll_events(socket_) & (POLLERR | POLLHUP)) != 0;
}

void Connection::close() noexcept {
  if (state_ == State::kClosed) return;
  ErrorCode ignored;
  std::ignore = socket_.close(ignored);
  if (has_request_) end_request(Status::kClientGone);
  // The workers still read the request, so the rest waits until they return it.
  if (state_ == State::kWorking) return responder_->cancel();
  // They may be writing its next parts, and it takes a return to be sure that they have stopped.
  if (const Response* response = responder_->response();
      response != nullptr && response->is_partial) {
    responder_->cancel();
    return resume();
  }

  state_ = State::kClosed;
  let_go_of_request();
  thread_.forget(place_);
}

}  // namespace tokserve::http

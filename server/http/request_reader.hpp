#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "config/settings.hpp"
#include "server/http/message.hpp"

namespace tokserve::http {

// The bytes are not a request that we take. After it, the next one's start cannot be found.
class ProtocolError : public std::runtime_error {
 public:
  ProtocolError(Status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  [[nodiscard]] Status status() const noexcept { return status_; }

 private:
  Status status_;
};

// Turns the bytes of a connection into requests. It does no I/O: read into space(), report the
// count to received(), and try again whatever returned false.
class RequestReader {
 public:
  // The limits must outlive it.
  explicit RequestReader(const config::Limits& limits);
  ~RequestReader();

  [[nodiscard]] std::span<char> space();
  void received(std::size_t bytes) noexcept;

  // Returns whether a byte of the next request has come. The request before must be finished.
  [[nodiscard]] bool begin();
  // These return whether that part is complete. They throw ProtocolError.
  [[nodiscard]] bool read_head();
  [[nodiscard]] bool read_body();
  // In place of read_body(), or of the rest of it. The request must have a content_length.
  [[nodiscard]] bool skip_body() noexcept;

  // Its body is valid until drop_body() or space().
  [[nodiscard]] Request& request() noexcept { return request_; }
  // The memory that the body takes, which is none if it fits in the buffer for heads.
  [[nodiscard]] std::size_t body_bytes_held() const noexcept { return body_.size(); }
  void drop_body() noexcept;
  // The memory that the head takes so far, which is none unless it outgrows that buffer.
  [[nodiscard]] std::size_t head_bytes_held() const noexcept;
  // Frees the buffers that a request has made larger than usual. The request must be finished.
  void shrink();

  // Forgets whatever has been received and not read, and all that is received from now on.
  void drop_input() noexcept;
  // Frees all buffers. There must be no unread input.
  void release_memory() noexcept;

 private:
  class Parser;

  [[nodiscard]] std::string_view unread() const noexcept {
    return {input_.data() + read_, input_.size() - read_};
  }
  [[nodiscard]] bool read_chunks();
  void allocate_whole_body();
  void finish_body();

  const config::Limits& limits_;
  std::unique_ptr<Parser> parser_;
  Request request_;

  Buffer<char> input_;
  std::size_t read_ = 0;  // How much of input_.
  std::size_t head_bytes_ = 0;

  Buffer<char> body_;
  std::size_t body_bytes_left_ = 0;  // Of a known length, and not yet in body_ or skipped.
  bool is_filling_body_ = false;     // space() is in body_, which spares large bodies a copy.
  bool is_skipping_ = false;  // space() is the thread's, so that a refused body takes no memory.
};

}  // namespace tokserve::http

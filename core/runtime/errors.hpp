#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

// Why the scheduler or the memory budget may end a request.
namespace tokserve::core {

// The request needs more memory than it could be given on an idle server.
class TooLarge : public std::runtime_error {
 public:
  explicit TooLarge(std::size_t limit)
      : std::runtime_error("the request needs more than the " + std::to_string(limit) +
                           " bytes of memory that --max-inflight-bytes allows") {}
};

// Nobody wants the answer any more.
class Cancelled : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "the request was cancelled"; }
};

// There is no room for the request now, but there may be later.
class Overloaded : public std::exception {
 public:
  enum class Reason : std::uint8_t { kQueueFull, kQueueTimeout, kMemory };
  static constexpr std::array<std::string_view, 3> kReasonNames = {"queue_full", "queue_timeout",
                                                                   "memory"};

  explicit Overloaded(Reason reason) noexcept : reason_(reason) {}

  [[nodiscard]] Reason reason() const noexcept { return reason_; }
  [[nodiscard]] const char* what() const noexcept override {
    switch (reason_) {
      case Reason::kQueueFull: return "the server is overloaded: its queue is full";
      case Reason::kQueueTimeout: return "the server is overloaded: the request waited too long";
      case Reason::kMemory: break;
    }
    return "the server is overloaded: its memory for requests is in use";
  }

 private:
  Reason reason_;
};

}  // namespace tokserve::core

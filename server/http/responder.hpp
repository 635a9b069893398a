#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <string>

#include "base/clock.hpp"
#include "server/http/message.hpp"

namespace tokserve::http {

// Answers the requests of one connection, one after another, and accounts for their memory. Only
// the connection's thread calls it.
//
// A request gets a response from a failed admit(), from refuse() or from start(). It is then
// recorded once, and released.
class Responder {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;
    // Runs on another thread, when the response or its next part is ready, or has failed.
    virtual void on_response() noexcept = 0;
    // Whether its thread can work for a while without keeping other connections waiting long.
    [[nodiscard]] virtual bool has_spare_time() = 0;
  };

  virtual ~Responder() = default;

  // The head or the body is not complete, and takes this much so far. They throw if it may not.
  virtual void hold_head(std::size_t bytes) = 0;
  virtual void hold_body(std::size_t head_bytes, std::size_t body_bytes) = 0;
  // The socket has not taken the response at once.
  virtual void hold_response() = 0;
  // The client is slow, and should not keep others waiting for memory.
  virtual void step_aside() noexcept = 0;

  // The head is complete. Returns whether to read the body; if not, the response says why.
  [[nodiscard]] virtual bool admit() = 0;
  // These answer a request that cannot be read: for what it threw, or for what never came.
  virtual void refuse(const std::exception_ptr& error) = 0;
  virtual void refuse(Status status, std::string message) = 0;

  // The body is complete. Returns whether the response is ready. If not, the owner will hear, and
  // until then the request must stay as it is.
  [[nodiscard]] virtual bool start() = 0;
  [[nodiscard]] virtual const Response* response() noexcept = 0;  // Null if there is none.
  // Asks for the part after the one that the response holds. The owner will hear.
  virtual void resume() = 0;
  // Nobody wants the response any more. An owner that waits still hears.
  virtual void cancel() noexcept = 0;

  virtual void record(Status status, std::size_t response_bytes) noexcept = 0;
  virtual void release() noexcept = 0;
};

// What one I/O thread serves. Only that thread calls it.
class Application {
 public:
  virtual ~Application() = default;

  // `request` is refilled for each request of the connection. Both outlive the responder.
  [[nodiscard]] virtual std::unique_ptr<Responder> make_responder(Request& request,
                                                                  Responder::Owner& owner) = 0;
  // Called many times a second, with or without requests.
  virtual void tick(Clock::time_point now) = 0;
};

}  // namespace tokserve::http

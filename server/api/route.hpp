#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "server/api/call.hpp"
#include "server/http/message.hpp"

namespace tokserve::api {

// Answers the requests of one route, one after another, and keeps its buffers between them.
class Handler {
 public:
  virtual ~Handler() = default;

  // Reads the request and writes the response, or throws an error. It may go on on another thread
  // after any pause.
  virtual void answer(Call& call) = 0;
  // The budget is charged for it. So what may be large belongs in a member, and not on the stack.
  [[nodiscard]] virtual std::size_t allocated_bytes() const noexcept { return 0; }
};

struct Route {
  enum class Kind : std::uint8_t {
    kProbe,   // Needs no API key, and is answered at once on the I/O thread.
    kStatus,  // Needs the key, and is answered at once.
    kModels,  // Needs the key and the models, and is answered at once.
    kWork,    // Needs both and a body, and may queue for a worker or be shed.
  };

  http::Method method;    // kGet takes HEAD too.
  std::string_view path;  // It may have one kNamePlace.
  Kind kind;
  std::unique_ptr<Handler> (*make_handler)();
};

// The handler of a route that keeps nothing.
template <void (*Answer)(Call&)>
std::unique_ptr<Handler> make_simple_handler() {
  class Simple final : public Handler {
    void answer(Call& call) override { Answer(call); }
  };
  return std::make_unique<Simple>();
}

}  // namespace tokserve::api

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "core/runtime/slice.hpp"
#include "server/api/call.hpp"
#include "server/http/message.hpp"

namespace tokserve::api {

// Answers the requests of one route, one after another, and keeps its buffers between them.
// Its methods may each run on another thread. They report an error by throwing it.
class Handler {
 public:
  virtual ~Handler() = default;

  // Forgets the request before, and reads this one.
  virtual void start(Call& call) = 0;
  // Returns true once the response is complete. It returns false when Call::should_pause() says
  // so, or when it is refused a lease, and is then called again.
  [[nodiscard]] virtual bool advance(Call& call, core::Slice& slice) = 0;

  [[nodiscard]] virtual std::size_t allocated_bytes() const noexcept = 0;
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

// The handler of a route that is one quick function.
template <void (*Answer)(Call&)>
std::unique_ptr<Handler> make_simple_handler() {
  class Simple final : public Handler {
    void start(Call& call) override { Answer(call); }
    bool advance(Call& /*call*/, core::Slice& /*slice*/) override { return true; }
    [[nodiscard]] std::size_t allocated_bytes() const noexcept override { return 0; }
  };
  return std::make_unique<Simple>();
}

}  // namespace tokserve::api

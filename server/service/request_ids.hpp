#pragma once

#include <cstdint>

#include "server/http/message.hpp"

namespace tokserve::service {

// Names the requests of one thread.
class RequestIds {
 public:
  RequestIds();

  // Keeps the client's X-Request-Id if it is safe to put in a header and a log; else makes one.
  void assign(http::Request& request);

 private:
  std::uint64_t next_;  // It starts at random, which keeps threads and replicas apart.
};

}  // namespace tokserve::service

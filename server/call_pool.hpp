#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "server/call.hpp"
#include "server/service.hpp"

namespace tokserve {

// The spare calls of one I/O thread. The last one back is the first out, since its buffers are
// still in the processor's cache.
//
// The memory that a call brings along is not charged to its next request. It counts against this
// pool's limit instead, until the call is back.
class CallPool {
 public:
  explicit CallPool(Service& service);

  [[nodiscard]] std::unique_ptr<Call> take();
  // Every call that was taken and begun must come back.
  void put_back(std::unique_ptr<Call> call) noexcept;

  void release_memory() noexcept;

 private:
  Service& service_;
  std::size_t max_bytes_;
  std::size_t bytes_ = 0;
  std::vector<std::unique_ptr<Call>> spare_;
};

}  // namespace tokserve

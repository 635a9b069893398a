#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "server/service/call_job.hpp"
#include "server/service/service.hpp"

namespace tokserve::service {

// The spare calls of one I/O thread. The last one back is the first out, since its buffers are
// still in the processor's cache.
//
// The memory that a call brings along is not charged to its next request. It counts against this
// pool's limit instead, until the call is back.
//
// Each call holds the models that were current when it was made, and a reload discards the calls.
// So a request pays for its snapshot with one read of a number, and no count of references.
class CallPool {
 public:
  explicit CallPool(Service& service);

  [[nodiscard]] std::unique_ptr<CallJob> take();
  // Every call that was taken and begun must come back.
  void put_back(std::unique_ptr<CallJob> call) noexcept;

  void release_memory() noexcept;
  [[nodiscard]] std::size_t kept_bytes() const noexcept { return bytes_; }
  // Lets go of the models if they have been reloaded. Taking a call does so too.
  void follow_reload();

 private:
  Service& service_;
  std::uint64_t models_version_ = 0;
  std::shared_ptr<const core::ModelSet> models_;
  std::size_t bytes_ = 0;  // Of the spare calls, and what those that are out took along.
  std::vector<std::unique_ptr<CallJob>> spare_;
};

}  // namespace tokserve::service

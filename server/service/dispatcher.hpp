#pragma once

#include <cstddef>
#include <optional>

#include "base/clock.hpp"
#include "server/http/message.hpp"
#include "server/service/call_job.hpp"
#include "server/service/call_pool.hpp"
#include "server/service/memory_trimmer.hpp"
#include "server/service/request_ids.hpp"
#include "server/service/service.hpp"

namespace tokserve::service {

// Starts and accounts for the calls of one I/O thread, which alone may use it.
class Dispatcher {
 public:
  Dispatcher(Service& service, std::size_t io_thread);

  [[nodiscard]] Service& service() const noexcept { return service_; }
  [[nodiscard]] CallPool& calls() noexcept { return calls_; }
  [[nodiscard]] RequestIds& request_ids() noexcept { return request_ids_; }

  // Runs the call here if it is small or there is time, and returns whether its response is
  // ready. If not, the workers have it, and its owner will hear from them.
  [[nodiscard]] bool start(CallJob& call, http::Responder::Owner& owner);

  // Counts and logs a request that has ended. `call` is null if it never had one.
  void record(const http::Request& request, const CallJob* call, std::size_t route,
              http::Status status, std::size_t response_bytes) noexcept;

  // Call it now and then. It gives memory back after a reload, a burst or a quiet spell.
  void tick(Clock::time_point now);

 private:
  [[nodiscard]] bool run_in_spare_time(CallJob& call, http::Responder::Owner& owner);
  [[nodiscard]] bool try_submit(CallJob& call);

  Service& service_;
  Service::IoThreadState& state_;
  CallPool calls_;
  RequestIds request_ids_;
  std::optional<MemoryTrimmer> trimmer_;  // One thread has it, for the whole process.

  Clock::time_point quiet_since_ = Clock::now();
  Clock::time_point busy_until_;  // Until then only small requests run here.
  bool has_served_ = false;       // Since memory was last given back.
};

}  // namespace tokserve::service

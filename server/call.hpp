#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "config/settings.hpp"
#include "core/job.hpp"
#include "core/memory_budget.hpp"
#include "core/slice.hpp"
#include "server/failure.hpp"
#include "server/http/message.hpp"
#include "server/json/reader.hpp"
#include "server/routes/route.hpp"
#include "server/service.hpp"

namespace tokserve {

// One request on its way through its route's handler, on the I/O thread or on the workers. It is
// reused for later requests, with its buffers. One thread may use it at a time.
//
// Whatever its handler holds or writes is charged to the budget after each slice. Until the first
// byte of the answer is handed out, a call for which there is no room fails instead.
//
// It serves one set of models for its whole life, so its handlers may keep pointers into them.
class Call final : public Job {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;
    // Runs on a worker, when the response or its next part is ready, or the call has failed.
    virtual void on_call_returned() noexcept = 0;
  };

  Call(Service& service, std::shared_ptr<const ModelSet> models);

  // What it is given must last until the response has been sent.
  void begin(std::size_t route, const http::Request& request, Reservation& reservation,
             Owner& owner) noexcept;
  // Gives the call its first slice on this thread, and returns whether the response is ready.
  [[nodiscard]] bool run_inline(ThreadCaches& caches);
  // A worker's slice. Returns whether the response, or its next part, is ready.
  bool run(Slice& slice) override;
  void fail(const Failure& failure);
  // Fails, and frees what the request took, since its client may be slow to read even an error.
  // It is not for handlers, which it may destroy.
  void abandon(const Failure& failure);

  [[nodiscard]] const Route& route() const noexcept;
  [[nodiscard]] Reservation& reservation() noexcept { return *reservation_; }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;
  // How much of that earlier requests left. Its CallPool answers for it, and not this request.
  [[nodiscard]] std::size_t inherited_bytes() const noexcept { return inherited_bytes_; }
  // Charges the budget for what the call holds now, with or without room.
  void force_reservation();

  // The rest is for handlers.
  [[nodiscard]] const Service& service() const noexcept { return service_; }
  // The same set throughout the request, whatever is reloaded meanwhile.
  [[nodiscard]] const ModelSet& models() const noexcept { return *models_; }
  [[nodiscard]] const http::Request& request() const noexcept { return *request_; }
  [[nodiscard]] http::Response& response() noexcept { return response_; }

  // Once only, since it writes over the body. Throws InputError, or as reserve() does. The value
  // lasts as long as the request.
  [[nodiscard]] JsonValue parse_body();
  // Charges the budget for what the call holds and is about to allocate. Slow growth needs no
  // asking, since it is charged after each slice. Throws Overloaded or TooLarge.
  void reserve(std::size_t more_bytes = 0);
  // Charges for the buffer of an answer of about this size, and makes it. That spares the work on
  // an answer that would be refused, and the copies of a buffer that grows. Throws as reserve().
  void reserve_answer(std::size_t likely_bytes);
  // A longer answer is sent in parts of about this size, so that it is never in memory whole.
  [[nodiscard]] std::size_t part_bytes() const noexcept {
    return std::clamp(service_.budget.limit() / 32, 64 * kKiB, 2 * kMiB);
  }

  [[nodiscard]] bool is_inline() const noexcept { return is_inline_; }
  // Whether an answer of this many values is more than this thread should work on.
  [[nodiscard]] bool needs_worker_for(std::size_t values) const noexcept {
    return is_inline_ && values > service_.settings.inline_bytes;
  }
  // How many pieces of its work may wait for idle workers, or 0 if it should not be spread.
  [[nodiscard]] std::size_t pieces_ahead() const noexcept;
  // Has the body sent as a part after this slice, however short it is.
  void end_part() noexcept { has_ended_part_ = true; }
  [[nodiscard]] bool should_pause(const Slice& slice) const noexcept {
    return response_.body.size() >= part_bytes() || slice.is_over();
  }

 private:
  void on_return(std::exception_ptr error) noexcept override;
  [[nodiscard]] bool is_only_paused() const noexcept override { return response_.is_partial; }

  [[nodiscard]] bool advance(Slice& slice);
  void check_room_for_inline_answer();
  [[nodiscard]] std::size_t work_bytes() const noexcept;  // All but the answer's buffer.
  // What the request is charged: as it stands, or with so many bytes for its work and its answer.
  [[nodiscard]] std::size_t charge() const noexcept;
  [[nodiscard]] std::size_t charge_with(std::size_t work, std::size_t answer) const noexcept;
  void grow_reservation(std::size_t bytes);

  Service& service_;
  std::shared_ptr<const ModelSet> models_;  // Before the handlers, so that it outlives them.
  std::optional<JsonParser> json_;          // Made on first use.
  std::vector<std::unique_ptr<Handler>> handlers_;  // By route, each made on first use.
  http::Response response_;

  std::size_t route_ = 0;
  const http::Request* request_ = nullptr;
  Reservation* reservation_ = nullptr;
  Owner* owner_ = nullptr;
  Handler* handler_ = nullptr;  // Null until the first slice.
  std::size_t inherited_bytes_ = 0;
  std::size_t most_work_bytes_ = 0;  // That reserve() was told of. A later slice may need it again.
  bool is_inline_ = false;
  bool has_ended_part_ = false;
};

}  // namespace tokserve

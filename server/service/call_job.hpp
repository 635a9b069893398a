#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "config/settings.hpp"
#include "core/json/reader.hpp"
#include "core/runtime/job.hpp"
#include "core/runtime/memory_budget.hpp"
#include "core/runtime/slice.hpp"
#include "server/api/call.hpp"
#include "server/api/failure.hpp"
#include "server/api/route.hpp"
#include "server/http/message.hpp"
#include "server/http/responder.hpp"
#include "server/service/access_log.hpp"
#include "server/service/service.hpp"

namespace tokserve::service {

// One request on its way through its route's handler, on the I/O thread or on the workers. It is
// reused for later requests, with its buffers. One thread may use it at a time.
//
// Whatever its handler holds or writes is charged to the budget after each slice. Until the first
// byte of the answer is handed out, a call for which there is no room fails instead.
//
// It serves one set of models for its whole life, so its handlers may keep pointers into them.
class CallJob final : public api::Call, public core::Job {
 public:
  CallJob(Service& service, std::shared_ptr<const core::ModelSet> models);
  ~CallJob() override { unwind(); }

  // What it is given must last until the response has been sent.
  void begin(std::size_t route, const http::Request& request, core::Reservation& reservation,
             http::Responder::Owner& owner) noexcept;
  // Gives the call its first slice on this thread, and returns whether the response is ready.
  [[nodiscard]] bool run_inline(core::ThreadCaches& caches);
  // A worker's slice. Returns whether the response, or its next part, is ready.
  bool run(core::Slice& slice) override;
  // Fails, and frees what the request took, since its client may be slow to read even an error.
  // It is not for handlers, which it may destroy.
  void abandon(const api::Failure& failure);

  [[nodiscard]] const api::Route& route() const noexcept;
  [[nodiscard]] core::Reservation& reservation() noexcept { return *reservation_; }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;
  // How much of that earlier requests left. Its CallPool answers for it, and not this request.
  [[nodiscard]] std::size_t inherited_bytes() const noexcept { return inherited_bytes_; }
  // Charges the budget for what the call holds now, with or without room.
  void force_reservation();

  // Adds what it knows of its request. No worker may have the call.
  void describe(AccessEntry& entry) const noexcept;

  // What handlers see of it, as a Call.
  [[nodiscard]] core::JsonValue parse_body() override;
  void reserve(std::size_t more_bytes) override;
  void reserve_answer(std::size_t likely_bytes) override;
  [[nodiscard]] std::size_t part_bytes() const noexcept override {
    return std::clamp(service_.budget.limit() / 32, 64 * kKiB, 2 * kMiB);
  }
  [[nodiscard]] std::size_t pieces_ahead() const noexcept override;
  // The guess is charged even if it proves too large, so it must be far from filling the budget.
  [[nodiscard]] std::size_t most_guessed_bytes() const noexcept override {
    return service_.settings.limits.max_inflight_bytes / 8;
  }
  void finish(core::Model& model, const Usage& usage) noexcept override;
  [[nodiscard]] core::HistoryCache* history_cache() const noexcept override {
    return &service_.history_cache;
  }
  void fail(const api::Failure& failure) override;
  [[nodiscard]] bool check_ready() override;
  void write_metrics() override;

 private:
  void on_return(std::exception_ptr error) noexcept override;
  [[nodiscard]] bool is_only_paused() const noexcept override { return response_.is_partial; }

  void work() override;
  void check_room_for_inline_answer();
  [[nodiscard]] std::size_t work_bytes() const noexcept;  // All but the answer's buffer.
  // What the request is charged: as it stands, or with so many bytes for its work and its answer.
  [[nodiscard]] std::size_t charge() const noexcept;
  [[nodiscard]] std::size_t charge_with(std::size_t work, std::size_t answer) const noexcept;
  void grow_reservation(std::size_t bytes);

  Service& service_;
  std::optional<core::JsonParser> json_;                 // Made on first use.
  std::vector<std::unique_ptr<api::Handler>> handlers_;  // By route, each made on first use.

  std::size_t route_ = 0;
  core::Reservation* reservation_ = nullptr;
  http::Responder::Owner* owner_ = nullptr;
  std::optional<std::size_t> tokens_;  // Of the tasks that have ended.
  LoggedError cause_;                  // Only with an access log.
  api::Handler* handler_ = nullptr;    // The last that ran.
  std::size_t other_handlers_bytes_ = 0;
  std::size_t inherited_bytes_ = 0;
  std::size_t most_work_bytes_ = 0;  // That reserve() was told of. A later slice may need it again.
};

}  // namespace tokserve::service

#pragma once

#include <cstddef>
#include <memory>

#include "core/calls/call_context.hpp"

namespace tokserve::core {

// A call whose large work is spread over threads of its own. They start when there is a piece for
// them and end with the task, so that between calls there is no thread for a fork to lose. Each
// borrows a state, which keeps its word cache for the next call.
//
// All calls together have fewer helpers than the process has CPUs, by its affinity and its quota.
// The texts of a task must outlive the context.
class SpreadingContext : public CallContext {
 public:
  // `most_threads` counts the caller's. With 0, only the CPUs limit them.
  SpreadingContext(CallStates& states, std::size_t most_threads);
  ~SpreadingContext() override;

  [[nodiscard]] std::size_t pieces_ahead() const noexcept final;
  void ask_for_help(SharedWork& work) final;
  void await_helpers() final;
  void finish(Model& model, const Usage& usage) noexcept final;

 protected:
  // Waits for the slices that they are in. New ones start with the next piece that is offered.
  void stop_helpers() noexcept;

 private:
  class Helpers;

  [[nodiscard]] std::size_t threads() const noexcept;

  CallStates& states_;
  std::size_t most_threads_;
  std::unique_ptr<Helpers> helpers_;  // Null in all but large calls.
};

}  // namespace tokserve::core

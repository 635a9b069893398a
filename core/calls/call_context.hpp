#pragma once

#include "core/calls/call_states.hpp"
#include "core/task_context.hpp"

namespace tokserve::core {

// One call by a program that embeds the engine. It borrows a state, and runs that state's tasks to
// their end on the caller's thread. Their results last as long as it does.
class CallContext : public TaskContext {
 public:
  explicit CallContext(CallStates& states) : state_(states.borrow()) {}

  [[nodiscard]] CallState::Tasks& tasks() const noexcept { return *state_->tasks; }

  [[nodiscard]] tokenizers::StepResources lease(Model& model,
                                                const tokenizers::Truncation& truncation,
                                                const tokenizers::Padding& padding) final {
    state_->instance.configure(truncation, padding);
    return state_->instance.resources(state_->caches.of_model(model.load_number()));
  }

 private:
  CallStates::Borrowed state_;
};

}  // namespace tokserve::core

#pragma once

#include <cstddef>
#include <cstdint>

#include "base/sizes.hpp"
#include "config/settings.hpp"
#include "core/calls/spreading_context.hpp"
#include "python/engine.hpp"
#include "python/unlocked.hpp"

namespace tokserve::python {

// The server's limits on a request do not apply.
inline constexpr config::Limits kNoLimits = {.max_output_tokens = SIZE_MAX};

// One call from Python, in which Ctrl-C ends a task at its next checkpoint.
class Call final : public core::SpreadingContext {
 public:
  explicit Call(const Engine& engine) : SpreadingContext(*engine.states, engine.threads) {}

  // Calls work() as an Unlocked stretch. Only there may a task run.
  template <typename Work>
  void run_unlocked(std::size_t bytes_of_work, const Work& work) {
    Unlocked unlocked(bytes_of_work);
    unlocked_ = &unlocked;
    work();
  }

  [[nodiscard]] bool should_pause() const noexcept override {
    return unlocked_->is_checkpoint_due();
  }
  void pause() override {
    stop_helpers();  // A fork or the end of the process may come now.
    unlocked_->checkpoint();
  }
  [[nodiscard]] std::size_t most_guessed_bytes() const noexcept override { return kGiB; }

 private:
  Unlocked* unlocked_ = nullptr;
};

}  // namespace tokserve::python

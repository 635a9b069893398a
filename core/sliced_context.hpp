#pragma once

#include "core/runtime/fiber.hpp"
#include "core/runtime/slice.hpp"
#include "core/task_context.hpp"

namespace tokserve::core {

// Runs work() on a fiber, a slice at a time. Its tasks lease from the model's pool, hold no
// instance between slices, and add to the model's counters. One thread may use it at a time.
class SlicedContext : public TaskContext {
 public:
  [[nodiscard]] tokenizers::StepResources lease(Model& model,
                                                const tokenizers::Truncation& truncation,
                                                const tokenizers::Padding& padding) final;
  void finish(Model& model, const Usage& usage) noexcept override;
  [[nodiscard]] bool should_pause() const noexcept final { return slice_->is_over(); }
  void pause() final;
  void ask_for_help(SharedWork& work) final { slice_->ask_for_help(work); }
  void await_helpers() final;

 protected:
  // Goes on with work(), or starts it anew. Returns whether it has ended. Throws what it throws.
  [[nodiscard]] bool run_slice(Slice& slice);
  [[nodiscard]] bool is_paused() const noexcept { return fiber_.is_suspended(); }
  // Ends paused work. Call it before anything that the work uses is destroyed.
  void unwind() noexcept { fiber_.unwind(); }

 private:
  virtual void work() = 0;

  Slice* slice_ = nullptr;
  Lease held_;
  tokenizers::WordCache* cache_ = nullptr;  // It goes with the lease.
  Fiber fiber_{[this] { work(); }};
};

}  // namespace tokserve::core

#pragma once

#include <cstddef>
#include <functional>

#include "core/model.hpp"
#include "core/runtime/instance.hpp"
#include "core/runtime/shared_work.hpp"

namespace tokserve::core {

class HistoryCache;

// What a task gets from whoever runs it. A task is plain code that runs from top to bottom, and
// calls checkpoint() between short steps. Whatever may pause may also throw, to end the task.
class TaskContext {
 public:
  struct Usage {
    std::size_t tokens = 0;
    std::size_t text_bytes = 0;
    std::size_t truncated_texts = 0;
  };

  TaskContext() = default;
  TaskContext(const TaskContext&) = delete;
  TaskContext& operator=(const TaskContext&) = delete;
  virtual ~TaskContext() = default;

  // An instance of the model with these settings, and a word cache. Both last until the next pause,
  // so ask again for each step. It may pause until an instance is free.
  [[nodiscard]] virtual tokenizers::StepResources lease(Model& model,
                                                        const tokenizers::Truncation& truncation,
                                                        const tokenizers::Padding& padding) = 0;
  // The task has done this with the model, and needs no instance any more.
  virtual void finish(Model& /*model*/, const Usage& /*usage*/) noexcept {}

  // For conversations, if there is one. It outlives the task.
  [[nodiscard]] virtual HistoryCache* history_cache() const noexcept { return nullptr; }

  [[nodiscard]] virtual bool should_pause() const noexcept { return false; }
  // Lets other work run. The task may go on on another thread.
  virtual void pause() {}
  void checkpoint() {
    if (should_pause()) pause();
  }

  // Asks for memory that the task is about to allocate. Throws Overloaded or TooLarge.
  virtual void reserve(std::size_t /*more_bytes*/) {}
  [[nodiscard]] std::function<void(std::size_t)> memory_guard() noexcept {
    return [this](std::size_t bytes) { reserve(bytes); };
  }
  // The most text for whose ids a task may make room at once, on a guess.
  [[nodiscard]] virtual std::size_t most_guessed_bytes() const noexcept { return 0; }

  // How many pieces of its work may wait for idle workers, or 0 if it should not be spread.
  [[nodiscard]] virtual std::size_t pieces_ahead() const noexcept { return 0; }
  // Offers one piece. The work must outlast the helpers, so it cannot lie on the task's stack.
  virtual void ask_for_help(SharedWork& /*work*/) {}
  // Pauses until a helper has ended its slice, or none is at work.
  virtual void await_helpers() {}
};

// Runs tasks to their end on the caller's thread, with what the caller lends them.
class DirectContext : public TaskContext {
 public:
  DirectContext(Instance& instance, tokenizers::WordCache& cache) noexcept
      : instance_(instance), cache_(cache) {}

  [[nodiscard]] tokenizers::StepResources lease(Model& /*model*/,
                                                const tokenizers::Truncation& truncation,
                                                const tokenizers::Padding& padding) final {
    instance_.configure(truncation, padding);
    return instance_.resources(cache_);
  }

 private:
  Instance& instance_;
  tokenizers::WordCache& cache_;
};

}  // namespace tokserve::core

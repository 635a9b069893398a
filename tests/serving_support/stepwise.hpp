#pragma once

#include <cstddef>
#include <functional>
#include <utility>

#include "core/encode_task.hpp"
#include "core/sliced_context.hpp"

namespace tokserve::test {

// Runs work in slices that are over from their start, so it pauses at every checkpoint.
class Stepwise final : public core::SlicedContext {
 public:
  using Work = std::function<void(core::TaskContext&)>;

  Stepwise(core::ThreadCaches& caches, Work work) : caches_(caches), work_(std::move(work)) {}
  ~Stepwise() override { unwind(); }

  // Returns whether the work has ended.
  bool step() {
    core::Slice slice(caches_, Clock::time_point::min());
    return run_slice(slice);
  }
  // Returns the number of slices.
  std::size_t run_to_end() {
    std::size_t slices = 1;
    while (!step()) ++slices;
    return slices;
  }

 private:
  void work() override { work_(*this); }

  core::ThreadCaches& caches_;
  Work work_;
};

inline Stepwise::Work encoding(core::EncodeTask& task, const core::EncodeRequest& request) {
  return [&](core::TaskContext& context) {
    task.run(request, core::plan_encoding(request.options, *request.model, {}), context);
  };
}

inline void encode_stepwise(core::EncodeTask& task, const core::EncodeRequest& request) {
  core::ThreadCaches caches(0);
  Stepwise(caches, encoding(task, request)).run_to_end();
}

}  // namespace tokserve::test

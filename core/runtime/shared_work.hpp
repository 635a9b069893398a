#pragma once

namespace tokserve::core {

class Slice;

// Work of a job that idle workers may help with, several at once and beside the job's own slices.
// The job must be able to finish it alone, since help may never come.
class SharedWork {
 public:
  virtual ~SharedWork() = default;

  // Works on one piece, and returns whether that needs another slice. A helper never waits for a
  // lease: if it is refused one, it returns false.
  [[nodiscard]] virtual bool help(Slice& slice) noexcept = 0;
};

}  // namespace tokserve::core

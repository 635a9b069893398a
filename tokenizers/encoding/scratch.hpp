#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace tokserve::tokenizers {

struct Workspace;

// Scratch is small, except for a long stretch of text that has no safe cut. Before such a one, a
// guard is told about how many bytes the step may take in all, and can refuse by throwing.
using ScratchGuard = std::function<void(std::size_t bytes)>;

// The buffers that encoding reuses. They carry nothing from one step to the next, so any job of
// any tokenizer may use them, one thread at a time. They are allocated on first use.
class Scratch {
 public:
  Scratch() noexcept;
  Scratch(Scratch&&) noexcept;
  Scratch& operator=(Scratch&&) noexcept;
  ~Scratch();

  [[nodiscard]] std::size_t allocated_bytes() const noexcept;
  void release() noexcept;

  [[nodiscard]] Workspace& workspace();

 private:
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace tokserve::tokenizers

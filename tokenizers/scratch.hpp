#pragma once

#include <cstddef>
#include <memory>

namespace tokserve {

struct Workspace;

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

}  // namespace tokserve

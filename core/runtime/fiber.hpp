#pragma once

#include <cstddef>
#include <exception>
#include <functional>

namespace tokserve::core {

// Runs a function on a stack of its own, so that it can stop deep in its calls and go on later, on
// any thread. One thread may use it at a time.
//
// The function must not suspend in a catch block, under a lock, or with a thread's own data in use.
class Fiber {
 public:
  explicit Fiber(std::function<void()> function) noexcept;
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();  // It must not be suspended.

  // Goes on with the function, or starts it anew. Returns whether it has ended, and throws what it
  // throws, or std::bad_alloc if there is no room for the stack.
  [[nodiscard]] bool resume();
  // For the function itself.
  void suspend();
  [[nodiscard]] bool is_suspended() const noexcept { return is_suspended_; }
  // Ends a suspended function, by an exception that is no std::exception.
  void unwind() noexcept;

 private:
  // One side of the switch, as it is while the other runs.
  struct Side {
    void* context = nullptr;
    const void* stack = nullptr;  // The rest is for the sanitizers.
    std::size_t stack_bytes = 0;
    void* tsan_fiber = nullptr;
  };

  void make_stack();
  [[noreturn]] void serve() noexcept;
  void switch_to(Side& other) noexcept;

  std::function<void()> function_;
  void* mapping_ = nullptr;
  Side own_;
  Side caller_;
  bool is_suspended_ = false;
  bool must_unwind_ = false;
  std::exception_ptr error_;
};

}  // namespace tokserve::core

#include "core/runtime/fiber.hpp"

#include <sys/mman.h>

#include <boost/context/detail/fcontext.hpp>
#include <new>
#include <utility>

#include "base/sizes.hpp"

// Sanitizers must be told of each switch. Debian's boost::context::fiber is not built to do that,
// so this uses the two functions beneath it.
#ifdef TOKSERVE_SANITIZE_ADDRESS
#include <sanitizer/asan_interface.h>
#endif
#ifdef TOKSERVE_SANITIZE_THREAD
#include <sanitizer/tsan_interface.h>
#endif

namespace tokserve::core {
namespace {

namespace fcontext = boost::context::detail;

// As much as a thread has. Only the pages that are touched take memory.
constexpr std::size_t kStackBytes = 8 * kMiB;
constexpr std::size_t kGuardBytes = 64 * kKiB;

struct Unwinding {};

}  // namespace

Fiber::Fiber(std::function<void()> function) noexcept : function_(std::move(function)) {}

Fiber::~Fiber() {
  if (mapping_ == nullptr) return;
#ifdef TOKSERVE_SANITIZE_ADDRESS
  __asan_unpoison_memory_region(mapping_, kStackBytes);
#endif
#ifdef TOKSERVE_SANITIZE_THREAD
  __tsan_destroy_fiber(own_.tsan_fiber);
#endif
  munmap(mapping_, kStackBytes);
}

bool Fiber::resume() {
  if (mapping_ == nullptr) make_stack();
  switch_to(own_);
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  return !is_suspended_;
}

void Fiber::suspend() {
  is_suspended_ = true;
  switch_to(caller_);
  is_suspended_ = false;
  if (std::exchange(must_unwind_, false)) throw Unwinding();
}

void Fiber::unwind() noexcept {
  if (!is_suspended_) return;
  must_unwind_ = true;
  switch_to(own_);
  error_ = nullptr;
}

void Fiber::make_stack() {
  void* const mapping = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  madvise(mapping, kStackBytes, MADV_NOHUGEPAGE);  // Or the first touch could take 2 MiB.
  if (mprotect(mapping, kGuardBytes, PROT_NONE) != 0) {
    munmap(mapping, kStackBytes);
    throw std::bad_alloc();
  }
  const auto enter = [](fcontext::transfer_t from) {
    auto& fiber = *static_cast<Fiber*>(from.data);
    fiber.caller_.context = from.fctx;
#ifdef TOKSERVE_SANITIZE_ADDRESS
    __sanitizer_finish_switch_fiber(nullptr, &fiber.caller_.stack, &fiber.caller_.stack_bytes);
#endif
    fiber.serve();
  };
  mapping_ = mapping;
  own_ = {fcontext::make_fcontext(static_cast<char*>(mapping) + kStackBytes, kStackBytes, enter),
          mapping, kStackBytes};
#ifdef TOKSERVE_SANITIZE_THREAD
  own_.tsan_fiber = __tsan_create_fiber(0);
#endif
}

// Between two runs it holds nothing, so the stack can then simply be unmapped.
void Fiber::serve() noexcept {
  for (;;) {
    try {
      function_();
    } catch (...) {
      error_ = std::current_exception();
    }
    switch_to(caller_);
  }
}

void Fiber::switch_to(Side& other) noexcept {
#ifdef TOKSERVE_SANITIZE_ADDRESS
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, other.stack, other.stack_bytes);
#endif
  void* const target = other.context;
#ifdef TOKSERVE_SANITIZE_THREAD
  if (&other == &own_) caller_.tsan_fiber = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(other.tsan_fiber, 0);
#endif
  other.context = fcontext::jump_fcontext(target, this).fctx;
#ifdef TOKSERVE_SANITIZE_ADDRESS
  __sanitizer_finish_switch_fiber(fake_stack, &other.stack, &other.stack_bytes);
#endif
}

}  // namespace tokserve::core

#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>

#include "core/chunking/chunk_task.hpp"
#include "core/encode_task.hpp"
#include "core/runtime/instance.hpp"
#include "core/runtime/instance_pool.hpp"
#include "core/runtime/thread_caches.hpp"

namespace tokserve::core {

// What a program's call changes, and the next one reuses. None of it affects an answer.
struct CallState {
  struct Tasks {
    EncodeRequest request;
    EncodeTask encode;
    ChunkTask chunk;
  };

  explicit CallState(std::size_t cache_bytes) : caches(cache_bytes) {}

  ThreadCaches caches;
  Instance instance;
  // What it lends when it helps another call. The model's own pool would be locked for ever in the
  // child of a fork, if another thread was leasing from it then.
  InstancePool pool{1};
  std::unique_ptr<Tasks> tasks = std::make_unique<Tasks>();  // Null only while it is idle.
};

// The idle states of one tokenizer, about as many as it has ever had calls at once. Any thread may
// borrow one, and never waits, so the child of a fork can too. The threads are not ours, so
// thread_local would keep a cache after its tokenizer has gone, and lose it whenever a short-lived
// thread ends.
class CallStates {
 public:
  struct GiveBack {
    CallStates* states;
    void operator()(CallState* state) const noexcept { states->give_back(state); }
  };
  using Borrowed = std::unique_ptr<CallState, GiveBack>;

  explicit CallStates(std::size_t cache_bytes) noexcept : cache_bytes_(cache_bytes) {}
  CallStates(const CallStates&) = delete;
  CallStates& operator=(const CallStates&) = delete;
  ~CallStates();  // None may be borrowed.

  [[nodiscard]] Borrowed borrow();
  // Frees the states that are not borrowed, with their caches.
  void release_idle() noexcept;

 private:
  static constexpr std::size_t kSlots = 256;

  // A line of the processor's cache to itself, so that threads do not slow each other.
  struct alignas(64) Slot {
    std::atomic<CallState*> state = nullptr;  // It owns what it points to.
  };

  void give_back(CallState* state) noexcept;

  std::size_t cache_bytes_;
  std::array<Slot, kSlots> slots_;
};

}  // namespace tokserve::core

#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>

#include "core/chunking/chunk_task.hpp"
#include "core/encode_task.hpp"
#include "core/runtime/instance.hpp"
#include "tokenizers/encoding/word_cache.hpp"

namespace tokserve::library {

// What a call of the library changes, and the next one reuses. None of it affects an answer.
struct CallState {
  struct Tasks {
    core::EncodeRequest request;
    core::EncodeTask encode;
    core::ChunkTask chunk;
  };

  explicit CallState(std::size_t cache_bytes) : cache(cache_bytes) {}

  tokenizers::WordCache cache;
  core::Instance instance;
  core::DirectContext context{instance, cache};
  std::unique_ptr<Tasks> tasks = std::make_unique<Tasks>();  // Null only while it is idle.
};

// The idle states of one tokenizer, about as many as it has ever had calls at once. Any thread may
// borrow one, and never waits. The threads are not ours, so thread_local would keep a cache after
// its tokenizer has gone, and lose it whenever a short-lived thread ends.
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

}  // namespace tokserve::library

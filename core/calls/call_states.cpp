#include "core/calls/call_states.hpp"

#include <functional>
#include <thread>

namespace tokserve::core {
namespace {

// Only an unusually large call needs more, and what it took is not worth keeping.
constexpr std::size_t kKeptBufferBytes = std::size_t{8} << 20U;

// Each thread searches from a slot of its own, so it mostly gets the state that it gave back,
// whose words are still in its core's cache.
std::size_t first_slot() noexcept {
  return std::hash<std::thread::id>{}(std::this_thread::get_id());
}

void release_large_buffers(CallState& state) noexcept {
  state.instance.release_memory_above(kKeptBufferBytes);
  if (!state.tasks) return;
  const auto& [request, encode, chunk] = *state.tasks;
  const std::size_t bytes =
      request.arena.allocated_bytes() + encode.allocated_bytes() + chunk.allocated_bytes();
  if (bytes > kKeptBufferBytes) state.tasks.reset();
}

}  // namespace

CallStates::~CallStates() { release_idle(); }

void CallStates::release_idle() noexcept {
  for (Slot& slot : slots_) delete slot.state.exchange(nullptr);
}

CallStates::Borrowed CallStates::borrow() {
  const std::size_t first = first_slot();
  for (std::size_t i = 0; i < kSlots; ++i) {
    std::atomic<CallState*>& slot = slots_[(first + i) % kSlots].state;
    if (slot.load() == nullptr) continue;  // Reading alone leaves the line with its thread.
    Borrowed state(slot.exchange(nullptr), {this});
    if (!state) continue;
    if (!state->tasks) state->tasks = std::make_unique<CallState::Tasks>();
    return state;
  }
  return {new CallState(cache_bytes_), {this}};
}

void CallStates::give_back(CallState* state) noexcept {
  release_large_buffers(*state);
  const std::size_t first = first_slot();
  for (std::size_t i = 0; i < kSlots; ++i) {
    CallState* none = nullptr;
    if (slots_[(first + i) % kSlots].state.compare_exchange_strong(none, state)) return;
  }
  delete state;
}

}  // namespace tokserve::core

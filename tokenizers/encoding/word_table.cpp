#include "tokenizers/encoding/word_table.hpp"

#include <cstring>

namespace tokserve {
namespace {

constexpr std::size_t kGrowth = 4;
constexpr std::size_t kFewestSlots = 4;
constexpr std::size_t kMostSlots = UINT32_MAX / sizeof(WordTable::Slot) + 1;  // For 32-bit offsets.
constexpr std::size_t kFirstSlots = 4096;
constexpr std::size_t kManySlots = 1U << 17U;

}  // namespace

void WordTable::set_max_bytes(std::size_t max_bytes) noexcept {
  std::size_t slots = std::min(std::bit_floor(max_bytes / 2 / sizeof(Slot)), kMostSlots);
  if (slots < kFewestSlots) slots = 0;
  // While the table grows, the one before it is still there.
  const std::size_t arena =
      (max_bytes - (slots + slots / kGrowth) * sizeof(Slot)) / sizeof(std::uint32_t);
  if (slots_.size() > slots || used_arena_ > arena) release();
  // A table that had stopped growing may now go on.
  needs_room_ = needs_room_ || (slots > max_slots_ && slots_.size() == max_slots_);
  max_slots_ = slots;
  max_arena_ = std::min<std::size_t>(arena, UINT32_MAX);
}

void WordTable::make_room() {
  if (slots_.size() == 0 || arena_is_full_) {
    std::ranges::fill(slots_, Slot{});
    used_slots_ = 0;
    used_arena_ = 0;
    arena_ = PageArray<std::uint32_t>(max_arena_ + kReadableValues, false);
    arena_is_full_ = false;
  }
  if (slots_.size() < max_slots_ && used_slots_ >= slots_.size() / 3) {
    std::size_t size = max_slots_;
    while (size / kGrowth >= std::max(kFirstSlots, 2 * slots_.size())) size /= kGrowth;
    PageArray<Slot> old = std::exchange(slots_, PageArray<Slot>(size, true));
    shift_ = 32 - static_cast<unsigned>(std::countr_zero(size));
    used_slots_ = 0;
    for (const Slot& slot : old) {
      if (slot.key.high != 0) place(slot);
    }
  }
  // Page faults took a tenth of the time on CJK. A small cache is spared the waste of a huge page.
  if (slots_.size() >= kManySlots) arena_.prefer_huge_pages();
  crowded_slots_ = slots_.size() < max_slots_ ? slots_.size() / 2 : SIZE_MAX;
  needs_room_ = false;
}

std::span<std::uint32_t> WordTable::spill(std::string_view word, std::size_t count) noexcept {
  const std::size_t key_bytes = word.size() > kLongestKey ? word.size() : 0;
  const std::size_t size = count + (key_bytes + sizeof(std::uint32_t) - 1) / sizeof(std::uint32_t);
  if (used_arena_ + size > std::min(max_arena_, arena_.size() - kReadableValues)) {
    ++counts_.misses;
    if (size <= max_arena_) needs_room_ = arena_is_full_ = true;
    return {};
  }
  const std::span values(&arena_[used_arena_], count);
  if (key_bytes > 0) std::memcpy(values.data() + count, word.data(), key_bytes);
  used_arena_ += size;
  return values;
}

void WordTable::release() noexcept {
  slots_ = {};
  arena_ = {};
  used_slots_ = 0;
  used_arena_ = 0;
  needs_room_ = true;
}

std::size_t WordTable::allocated_bytes() const noexcept {
  return slots_.size() * sizeof(Slot) + used_arena_ * sizeof(std::uint32_t);
}

}  // namespace tokserve

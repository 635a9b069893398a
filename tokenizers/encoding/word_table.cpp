#include "tokenizers/encoding/word_table.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tokserve {
namespace {

constexpr std::size_t kGrowth = 4;
constexpr std::size_t kFewestSlots = 4;
constexpr std::size_t kFirstSlots = 4096;
// Words that were crafted to collide cost a bounded search, and push each other out.
constexpr int kMostProbes = 12;

}  // namespace

void WordTable::set_max_bytes(std::size_t max_bytes) noexcept {
  max_bytes = std::min<std::size_t>(max_bytes, std::size_t{UINT32_MAX} * sizeof(std::uint32_t));
  std::size_t slots = std::bit_floor(max_bytes / 2 / sizeof(Slot));
  if (slots < kFewestSlots) slots = 0;
  // While the table grows, the one before it is still there.
  const std::size_t arena =
      (max_bytes - (slots + slots / kGrowth) * sizeof(Slot)) / sizeof(std::uint32_t);
  if (slots_.size() > slots || used_arena_ > arena) release();
  max_slots_ = slots;
  max_arena_ = arena;
}

void WordTable::make_room() {
  const bool can_grow = slots_.size() < max_slots_;
  if (slots_.size() == 0 || !can_grow || 2 * used_slots_ < slots_.size()) {
    used_arena_ = 0;
    arena_ = PageArray<std::uint32_t>(max_arena_, false);
    std::ranges::fill(slots_, Slot{});
  }
  used_slots_ = 0;
  if (can_grow) {
    std::size_t size = max_slots_;
    while (size / kGrowth >= std::max(kFirstSlots, 2 * slots_.size())) size /= kGrowth;
    PageArray<Slot> old = std::exchange(slots_, PageArray<Slot>(size, true));
    shift_ = 64 - static_cast<unsigned>(std::countr_zero(size));
    for (const Slot& slot : old) {
      if (slot.key.high != 0) place(slot);
    }
  }
  needs_room_ = false;
}

void WordTable::place(const Slot& entry) noexcept {
  Slot* slot = homes()[{entry.key.low, entry.key.high & ~kSpilled}];
  for (int probes = 1; probes < kMostProbes && slot->key.high != 0; ++probes) slot = after(slot);
  *slot = entry;
  ++used_slots_;
}

std::optional<std::span<const std::uint32_t>> WordTable::find(const Key& key,
                                                              std::string_view word) noexcept {
  Slot* const home = homes()[key];
  Slot* slot = home;
  for (int probes = 0; probes < kMostProbes && slot->key.high != 0; ++probes, slot = after(slot)) {
    if (slot->key.low != key.low || (slot->key.high & ~kSpilled) != key.high) continue;
    // The latest word to be used gets the slot that is tried first.
    if (slot != home) std::swap(*slot, *home);
    if ((home->key.high & kSpilled) == 0) {
      found_ = home->values;
      found_.back() &= kValueMask;
      return std::span(found_).first(home->inline_count());
    }
    const std::span values(&arena_[home->values[0]], home->values[1]);
    if ((key.high & kHashed) == 0 ||
        std::memcmp(values.data() + values.size(), word.data(), word.size()) == 0) {
      return values;
    }
    break;
  }
  ++counts_.misses;
  return std::nullopt;
}

void WordTable::insert(const Key& key, std::string_view word,
                       std::span<const std::uint32_t> values) noexcept {
  if (word.size() > kLongestWord) return;
  Slot entry{key, {}};
  const auto count = static_cast<std::uint32_t>(values.size());
  const std::size_t key_bytes = (key.high & kHashed) != 0 ? word.size() : 0;
  if (key_bytes == 0 && count <= kInlineValues) {
    for (std::size_t i = 0; i < count; ++i) entry.values[i] = values[i];
    entry.values.back() |= count << 24U;
  } else {
    const std::size_t size =
        count + (key_bytes + sizeof(std::uint32_t) - 1) / sizeof(std::uint32_t);
    if (used_arena_ + size > std::min(max_arena_, arena_.size())) {
      needs_room_ = needs_room_ || size <= max_arena_;
      return;
    }
    std::memcpy(std::ranges::copy(values, &arena_[used_arena_]).out, word.data(), key_bytes);
    entry.key.high |= kSpilled;
    entry.values = {static_cast<std::uint32_t>(used_arena_), count};
    used_arena_ += size;
  }
  place(entry);
  const std::size_t full = slots_.size() < max_slots_ ? slots_.size() / 2 : slots_.size() / 4 * 3;
  needs_room_ = needs_room_ || used_slots_ >= full;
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

#include "tokenizers/encoding/word_table.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tokserve::tokenizers {
namespace {

constexpr std::size_t kFewestSlots = 4;
constexpr std::size_t kFirstSlots = 4096;
// Up to this size a table is mapped anew as it grows. Touching fresh memory is slow, so a larger
// one grows in place, in huge pages.
constexpr std::size_t kSmallTableSlots = 1U << 15U;
constexpr std::size_t kArenaLead = 128;  // So far ahead of its end, the arena is fetched.
constexpr std::size_t kMostSlots = UINT32_MAX / sizeof(WordTable::Slot) + 1;  // For 32-bit offsets.

}  // namespace

void WordTable::set_max_bytes(std::size_t max_bytes) noexcept {
  std::size_t slots = std::min(std::bit_floor(max_bytes / 2 / sizeof(Slot)), kMostSlots);
  if (slots < kFewestSlots) slots = 0;
  // While a small table grows, the one before it is still there.
  const std::size_t table_bytes = (slots + std::min(slots / 2, kSmallTableSlots)) * sizeof(Slot);
  const std::size_t arena = (max_bytes - table_bytes) / sizeof(std::uint32_t);
  if (size_ > slots || used_arena_ > arena) release();
  // A table that had stopped growing may now go on.
  needs_room_ = needs_room_ || slots > max_slots_;
  max_slots_ = slots;
  max_arena_ = std::min<std::size_t>(arena, UINT32_MAX);
}

void WordTable::make_room() {
  if (size_ == 0 || arena_is_full_) {
    arena_ = PageArray<std::uint32_t>(max_arena_ + WordEntry::kSpilledPadding, false);
    std::fill_n(slots_.begin(), size_, Slot{});
    used_slots_ = 0;
    used_arena_ = 0;
    arena_is_full_ = false;
  }
  if (size_ == 0) {
    slots_ = PageArray<Slot>(std::min(kFirstSlots, max_slots_), false);
    set_size(slots_.size());
  }
  const auto crowded = [this] { return size_ < max_slots_ ? size_ * 2 / 5 : SIZE_MAX; };
  if (used_slots_ > crowded()) double_size();
  crowded_slots_ = crowded();
  if (size_ > 2 * kSmallTableSlots) arena_.prefer_huge_pages();
  needs_room_ = false;
}

void WordTable::set_size(std::size_t size) noexcept {
  size_ = size;
  shift_ = 32 - static_cast<unsigned>(std::countr_zero(size));
}

// The words of a cache line go to two lines, twice as far along. So going from the last line to the
// first, nothing is overwritten before it is read, and no word is lost.
void WordTable::double_size() {
  const std::size_t old_size = size_;
  const Slot* const old = slots_.begin();
  PageArray<Slot> outgrown;
  if (slots_.size() < 2 * old_size) {
    const bool is_small = 2 * old_size <= kSmallTableSlots;
    outgrown =
        std::exchange(slots_, PageArray<Slot>(is_small ? 2 * old_size : max_slots_, !is_small));
  }
  set_size(2 * old_size);
  for (std::size_t end = old_size; end > 0; end -= 2) {
    const std::array line = {old[end - 2], old[end - 1]};
    Slot* const lines = &slots_[2 * end - 4];
    std::fill_n(lines, 4, Slot{});
    // Whether a slot is taken cannot be predicted, so an empty one is copied too. The first takes
    // its home, unless it is empty: then it only fills the slot beside the second's.
    const std::size_t wanted = line[1].key.hash() >> shift_ & 3U;
    const std::size_t first =
        line[0].key.high != 0 ? line[0].key.hash() >> shift_ & 3U : wanted ^ 1U;
    lines[first] = line[0];
    lines[wanted ^ (wanted == first ? 1U : 0U)] = line[1];
  }
}

std::span<std::uint32_t> WordTable::spill(std::string_view word, std::size_t count) noexcept {
  const std::size_t key_bytes = word.size() > kLongestKey ? word.size() : 0;
  const std::size_t size = count + (key_bytes + sizeof(std::uint32_t) - 1) / sizeof(std::uint32_t);
  if (used_arena_ + size > std::min(max_arena_, arena_.size() - WordEntry::kSpilledPadding)) {
    ++counts_.misses;
    if (size <= max_arena_) needs_room_ = arena_is_full_ = true;
    return {};
  }
  const std::span values(&arena_[used_arena_], count);
  if (key_bytes > 0) std::memcpy(values.data() + count, word.data(), key_bytes);
  used_arena_ += size;
  __builtin_prefetch(values.data() + kArenaLead, 1);
  return values;
}

void WordTable::release() noexcept {
  slots_ = {};
  size_ = 0;
  arena_ = {};
  used_slots_ = 0;
  used_arena_ = 0;
  needs_room_ = true;
}

std::size_t WordTable::allocated_bytes() const noexcept {
  return size_ * sizeof(Slot) + used_arena_ * sizeof(std::uint32_t);
}

}  // namespace tokserve::tokenizers

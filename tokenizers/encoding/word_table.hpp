#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "base/hash.hpp"
#include "base/pages.hpp"
#include "tokenizers/encoding/word_cache.hpp"
#include "tokenizers/kernels/word_slots.hpp"

namespace tokserve::tokenizers {

// A bounded hash table from words to their entries.
//
// A word of up to 15 bytes is its own key, so the usual hit is one comparison within one cache
// line. A word lies in its home slot or in the other slot of that line, and where both are taken
// it drives a word out: no search is ever longer, whatever the text. The bytes of longer words,
// and values that do not fit in a slot, lie in an arena. When that is full, all starts over.
class WordTable {
 public:
  static constexpr std::size_t kLongestKey = kLongestWordKey;
  static constexpr std::size_t kLongestWord = 254;

  using Key = WordKey;
  using Slot = WordSlot;
  using Homes = WordHomes;  // It lasts until the next prepare().

  [[nodiscard]] static Key long_key(std::string_view word) noexcept {
    return {hash_bytes(word), word.size()};
  }

  void set_max_bytes(std::size_t max_bytes) noexcept;
  [[nodiscard]] bool is_on() const noexcept { return max_slots_ > 0; }

  // Grows or starts over if it is time to, which ends the life of spilled values. Call it before
  // each batch of lookups, if is_on().
  [[nodiscard]] Homes prepare(std::size_t lookups) {
    counts_.lookups += lookups;
    if (needs_room_) [[unlikely]]
      make_room();
    return homes();
  }

  void count_lookup() noexcept { ++counts_.lookups; }  // One more than prepare() was told of.

  // Moves a key from beside its home into it: the latest to be used gets the slot tried first.
  void bring_home(const Key& key) noexcept {
    Slot* const home = homes()[key];
    Slot* const other = homes().beside(home);
    std::swap(*home, *(other->key == key ? other : home));
  }

  // For a long key. The entry lasts until the next change.
  [[nodiscard]] const WordEntry* find(const Key& key, std::string_view word) noexcept {
    bring_home(key);
    const Slot* const home = homes()[key];
    return home->key == key && word == stored_word(home->entry, word.size()) ? &home->entry
                                                                             : nullptr;
  }
  // Asks for the memory of the arena that find() will read, once the slots have come.
  void prefetch_spilled(const Key& key) noexcept {
    const Slot* const home = homes()[key];
    const Slot* const slot = home->key == key ? home : homes().beside(home);
    if (slot->key != key) return;
    const std::string_view word = stored_word(slot->entry, key.high);
    __builtin_prefetch(slot->entry.spilled_values().data());
    __builtin_prefetch(&word.back());
  }

  // Room for the spilled values of a word, which must be inserted next; empty if there is none.
  [[nodiscard]] std::span<std::uint32_t> spill(std::string_view word, std::size_t count) noexcept;
  // The word is not in the table. Its entry is spilled if it is longer than kLongestKey.
  void insert(const Key& key, const WordEntry& entry) noexcept {
    ++counts_.misses;
    place({key, entry});
    needs_room_ = needs_room_ || used_slots_ > crowded_slots_;
  }

  void release() noexcept;
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;
  [[nodiscard]] WordCache::Counts counts() const noexcept { return counts_; }

 private:
  [[nodiscard]] static std::string_view stored_word(const WordEntry& entry,
                                                    std::size_t size) noexcept {
    const std::span values = entry.spilled_values();
    return {reinterpret_cast<const char*>(values.data() + values.size()), size};
  }

  [[nodiscard]] Homes homes() noexcept { return {slots_.begin(), shift_}; }
  void make_room();
  void set_size(std::size_t size) noexcept;
  void double_size();
  void place(const Slot& slot) noexcept {
    Slot* const home = homes()[slot.key];
    // Whatever is at home has been used more lately than what lies beside it.
    const bool is_taken = (home->key.high != 0) & (home->key != slot.key);
    Slot* const chosen =
        homes().slots + (static_cast<std::size_t>(home - homes().slots) ^ std::size_t{is_taken});
    used_slots_ += chosen->key.high == 0 ? 1 : 0;
    *chosen = slot;
  }

  PageArray<Slot> slots_;
  std::size_t size_ = 0;  // The slots past these have never been touched.
  unsigned shift_ = 0;
  bool needs_room_ = true;
  bool arena_is_full_ = false;
  std::size_t used_slots_ = 0;
  std::size_t crowded_slots_ = 0;
  std::size_t max_slots_ = 0;
  PageArray<std::uint32_t> arena_;  // For each spilled word, its values and then any long key.
  std::size_t used_arena_ = 0;
  std::size_t max_arena_ = 0;
  WordCache::Counts counts_;
};

}  // namespace tokserve::tokenizers

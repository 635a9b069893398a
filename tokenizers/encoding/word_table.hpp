#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tokenizers/support/hash.hpp"
#include "tokenizers/support/pages.hpp"
#include "tokenizers/word_cache.hpp"

namespace tokserve {

// A bounded hash table from words to lists of 24-bit values. When it is full it starts over.
//
// A word of up to 15 bytes is its own key, and up to 4 values stand beside it, so the usual hit
// is one comparison within one cache line. Anything longer spills into an arena.
class WordTable {
 public:
  static constexpr std::size_t kLongestWord = 256;
  static constexpr std::size_t kInlineValues = 4;
  static constexpr std::uint32_t kValueMask = 0xFFFFFF;

  struct Key {
    std::uint64_t low;
    std::uint64_t high;
  };

  struct Slot {
    Key key;  // All zero in an empty slot.
    // The top byte of the last value is their count. A spilled slot has its place in the arena
    // and its count in the first two.
    std::array<std::uint32_t, kInlineValues> values;

    [[nodiscard]] bool holds_inline(const Key& wanted) const noexcept {
      return ((key.low ^ wanted.low) | (key.high ^ wanted.high)) == 0;
    }
    [[nodiscard]] std::uint32_t inline_count() const noexcept { return values.back() >> 24U; }
  };

  // Where each key's search starts. It lasts until the next prepare().
  struct Homes {
    Slot* slots;
    unsigned shift;

    [[nodiscard]] Slot* operator[](const Key& key) const noexcept {
      return slots + (hash_words(key.low, key.high) >> shift);
    }
  };

  // `word` is not empty, and 16 bytes can be read at its start.
  [[nodiscard]] static Key key_of(std::string_view word) noexcept {
    static_assert(std::endian::native == std::endian::little);
    if (word.size() > kLongestKey) [[unlikely]] {
      return {hash_bytes(word.substr(0, kLongestWord)), kHashed | word.size()};
    }
    const KeyShape& shape = kKeyShapes[word.size()];
    return {load_word(word.data()) & shape.low,
            (load_word(word.data() + 8) & shape.high) | shape.size};
  }

  void set_max_bytes(std::size_t max_bytes) noexcept;
  [[nodiscard]] bool is_on() const noexcept { return max_slots_ > 0; }

  // Grows or starts over if it is time to. Call it before each batch of lookups, if is_on().
  [[nodiscard]] Homes prepare(std::size_t lookups) {
    counts_.lookups += lookups;
    if (needs_room_) [[unlikely]]
      make_room();
    return homes();
  }

  // The values last until the next call.
  [[nodiscard]] std::optional<std::span<const std::uint32_t>> find(const Key& key,
                                                                   std::string_view word) noexcept;
  // The table may decline the word, or drop another for it.
  void insert(const Key& key, std::string_view word,
              std::span<const std::uint32_t> values) noexcept;

  void release() noexcept;
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;
  [[nodiscard]] WordCache::Counts counts() const noexcept { return counts_; }

 private:
  static constexpr std::size_t kLongestKey = 15;
  static constexpr std::uint64_t kSpilled = std::uint64_t{1} << 63U;  // Only ever set in a slot.
  static constexpr std::uint64_t kHashed = std::uint64_t{1} << 62U;

  struct alignas(32) KeyShape {
    std::uint64_t low;
    std::uint64_t high;
    std::uint64_t size;
  };
  static constexpr auto kKeyShapes = [] {
    std::array<KeyShape, kLongestKey + 1> shapes{};
    for (std::size_t size = 0; size < shapes.size(); ++size) {
      const __uint128_t mask = (__uint128_t{1} << 8 * size) - 1;
      shapes[size] = {static_cast<std::uint64_t>(mask), static_cast<std::uint64_t>(mask >> 64U),
                      size << 56U};
    }
    return shapes;
  }();

  [[nodiscard]] Homes homes() noexcept { return {slots_.begin(), shift_}; }
  [[nodiscard]] Slot* after(Slot* slot) noexcept {
    return slot + 1 == slots_.end() ? slots_.begin() : slot + 1;
  }
  void make_room();
  void place(const Slot& entry) noexcept;

  PageArray<Slot> slots_;
  unsigned shift_ = 0;
  bool needs_room_ = true;
  std::size_t used_slots_ = 0;
  std::size_t max_slots_ = 0;
  PageArray<std::uint32_t> arena_;  // For each spilled word, its values and then any hashed bytes.
  std::size_t used_arena_ = 0;
  std::size_t max_arena_ = 0;
  std::array<std::uint32_t, kInlineValues> found_{};
  WordCache::Counts counts_;
};

}  // namespace tokserve

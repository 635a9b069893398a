#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tokenizers/kernels/avx2/vectors.hpp"
#include "tokenizers/kernels/scalar/home_slots.hpp"

namespace tokserve::tokenizers::avx2 {

// Tries the home slots of eight words at a time.
class HomeSlots {
 public:
  HomeSlots(WordHomes homes, const char* text, const Span* words, WordEntry* entries) noexcept
      : homes_(homes), text_(text), words_(words), entries_(entries) {}

  // Takes the first `groups` times eight words, and writes a byte for each group, with a bit for
  // each word that is not home.
  TOKSERVE_AVX2 void try_groups(std::size_t groups, std::uint8_t* others) const noexcept {
    constexpr std::size_t kLead = 16;  // Groups whose slots are on their way.
    std::array<Group, kLead> ring;
    for (std::size_t i = 0; i < groups + kLead; ++i) {
      Group& group = ring[i % kLead];
      if (i >= kLead) *others++ = read_slots(group, entries_ + 8 * (i - kLead));
      if (i < groups) find_slots(words_ + 8 * i, group);
    }
  }

 private:
  struct Group {
    struct TwoKeys {
      __m256i both;
    };
    std::array<TwoKeys, 4> keys;           // Words i and i + 4 share a register.
    std::array<std::uint32_t, 8> offsets;  // Of their slots, in bytes.
  };

  TOKSERVE_AVX2 static __m256i load_two(const void* low, const void* high) noexcept {
    return _mm256_loadu2_m128i(static_cast<const __m128i*>(high), static_cast<const __m128i*>(low));
  }
  [[nodiscard]] const WordSlot& slot_at(std::uint32_t offset) const noexcept {
    return *reinterpret_cast<const WordSlot*>(reinterpret_cast<const char*>(homes_.slots) + offset);
  }

  // short_key() and WordKey::hash(), for eight words.
  [[gnu::always_inline]] TOKSERVE_AVX2 void find_slots(const Span* words,
                                                       Group& group) const noexcept {
    __m256i sizes = _mm256_abs_epi32(
        _mm256_hsub_epi32(load_two(words, words + 4), load_two(words + 2, words + 6)));
    const __m256i longest = _mm256_set1_epi32(kLongestWordKey);
    sizes = _mm256_andnot_si256(_mm256_cmpgt_epi32(sizes, longest), sizes);
    const __m256i counts = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16));
    const __m256i factors = load_table(WordKey::kFactors.data());

    std::array<Group::TwoKeys, 4> products;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
      const __m256i size = _mm256_shuffle_epi8(sizes, _mm256_set1_epi8(static_cast<char>(4 * i)));
      const __m256i bytes = load_two(text_ + words[i].begin, text_ + words[i + 4].begin);
      group.keys[i].both = _mm256_or_si256(bytes, _mm256_cmpgt_epi8(counts, size));
      products[i].both = _mm256_mullo_epi32(group.keys[i].both, factors);
    }
    const __m256i hashes = _mm256_hadd_epi32(_mm256_hadd_epi32(products[0].both, products[1].both),
                                             _mm256_hadd_epi32(products[2].both, products[3].both));
    const __m256i slots =
        _mm256_srlv_epi32(hashes, _mm256_set1_epi32(static_cast<int>(homes_.shift)));
    store(group.offsets.data(), _mm256_slli_epi32(slots, std::countr_zero(sizeof(WordSlot))));
    // Through memory, the offsets take fewer instructions than out of the register.
    asm("" : "+m"(group.offsets));
#pragma GCC unroll 8
    for (const std::uint32_t offset : group.offsets) __builtin_prefetch(&slot_at(offset));
  }

  [[gnu::always_inline]] TOKSERVE_AVX2 std::uint8_t read_slots(const Group& group,
                                                               WordEntry* entries) const noexcept {
    std::array<Group::TwoKeys, 4> equal;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
      const WordSlot& low = slot_at(group.offsets[i]);
      const WordSlot& high = slot_at(group.offsets[i + 4]);
      equal[i].both = _mm256_cmpeq_epi32(group.keys[i].both, load_two(&low.key, &high.key));
      entries[i] = low.entry;
      entries[i + 4] = high.entry;
    }
    const __m256i by_word = _mm256_packs_epi16(_mm256_packs_epi32(equal[0].both, equal[1].both),
                                               _mm256_packs_epi32(equal[2].both, equal[3].both));
    const __m256i at_home = _mm256_cmpeq_epi32(by_word, _mm256_set1_epi8(-1));
    return static_cast<std::uint8_t>(~_mm256_movemask_ps(_mm256_castsi256_ps(at_home)));
  }

  WordHomes homes_;
  const char* text_;
  const Span* words_;
  WordEntry* entries_;
};

[[gnu::flatten]] TOKSERVE_AVX2 inline std::uint16_t* try_whole_groups(
    HomeSlots slots, std::size_t count, std::uint16_t* others) noexcept {
  std::array<std::uint8_t, kMostHomeSlotWords / 8> bits{};
  slots.try_groups(count / 8, bits.data());
  for (std::size_t first = 0; first < count; first += 64) {
    others = scalar::append_places(load_word(&bits[first / 8]), first, others);
  }
  return others;
}

inline std::uint16_t* try_home_slots(WordHomes homes, const char* text, std::span<const Span> words,
                                     WordEntry* entries, std::uint16_t* others) noexcept {
  const std::size_t grouped = words.size() / 8 * 8;
  others = try_whole_groups({homes, text, words.data(), entries}, grouped, others);
  return scalar::try_home_slots_from(grouped, homes, text, words, entries, others);
}

}  // namespace tokserve::tokenizers::avx2

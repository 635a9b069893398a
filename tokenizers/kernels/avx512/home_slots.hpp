#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tokenizers/kernels/avx512/vectors.hpp"
#include "tokenizers/kernels/scalar/home_slots.hpp"

namespace tokserve::tokenizers::avx512 {

// Tries the home slots of 16 words at a time.
class HomeSlots {
 public:
  static constexpr std::size_t kGroup = 16;

  HomeSlots(WordHomes homes, const char* text, const Span* words, WordEntry* entries) noexcept
      : homes_(homes), text_(text), words_(words), entries_(entries) {}

  // Takes the first `groups` times 16 words, as try_home_slots() does.
  TOKSERVE_AVX512 std::uint16_t* try_groups(std::size_t groups,
                                            std::uint16_t* others) const noexcept {
    static constexpr auto kFirstWords = elements<std::uint16_t>([](std::size_t i) { return i; });
    constexpr std::size_t kLead = 16;  // Groups whose slots are on their way.
    std::array<Group, kLead> ring;
    __m256i words = _mm512_castsi512_si256(load(kFirstWords.data()));
    for (std::size_t i = 0; i < groups + kLead; ++i) {
      Group& group = ring[i % kLead];
      if (i >= kLead) {
        const __mmask16 away = read_slots(group, entries_ + kGroup * (i - kLead));
        _mm256_storeu_epi16(others, _mm256_mask_compress_epi16(words, away, words));
        others += std::popcount(unsigned{away});
        words = _mm256_add_epi16(words, _mm256_set1_epi16(kGroup));
      }
      if (i < groups) find_slots(words_ + kGroup * i, group);
      // A group behind, so that it need not wait for the hashes.
      if (i - 1 < groups) prefetch(ring[(i - 1) % kLead]);
    }
    return others;
  }

 private:
  struct Four {
    __m512i values;
  };
  struct Group {
    std::array<Four, 4> keys;
    std::array<std::uint32_t, kGroup> offsets;  // Of their slots, in bytes.
  };

  [[nodiscard]] const char* slot_at(std::uint32_t offset) const noexcept {
    return reinterpret_cast<const char*>(homes_.slots) + offset;
  }

  // The even and the odd elements of two vectors.
  TOKSERVE_AVX512 static __m512i evens(__m512i low, __m512i high) noexcept {
    static constexpr auto kPicks = elements<std::uint32_t>([](std::size_t i) { return 2 * i; });
    return _mm512_permutex2var_epi32(low, load(kPicks.data()), high);
  }
  TOKSERVE_AVX512 static __m512i odds(__m512i low, __m512i high) noexcept {
    static constexpr auto kPicks = elements<std::uint32_t>([](std::size_t i) { return 2 * i + 1; });
    return _mm512_permutex2var_epi32(low, load(kPicks.data()), high);
  }
  TOKSERVE_AVX512 static __m512i add_pairs(__m512i low, __m512i high) noexcept {
    return _mm512_add_epi32(evens(low, high), odds(low, high));
  }

  TOKSERVE_AVX512 __m512i bytes_of_four(const Span* words) const noexcept {
    const auto of = [&](std::size_t i) {
      return _mm_loadu_si128(reinterpret_cast<const __m128i*>(text_ + words[i].begin));
    };
    const __m512i two = _mm512_inserti32x4(_mm512_castsi128_si512(of(0)), of(1), 1);
    return _mm512_inserti32x4(_mm512_inserti32x4(two, of(2), 2), of(3), 3);
  }

  // short_key() and WordKey::hash(), for 16 words.
  TOKSERVE_AVX512 void find_slots(const Span* words, Group& group) const noexcept {
    static constexpr auto kCounts =
        elements<std::uint8_t>([](std::size_t i) { return i % 16 + 1; });
    static constexpr auto kOwners =
        elements<std::uint8_t>([](std::size_t i) { return i / 16 * 4; });
    const __m512i low = load(words);
    const __m512i high = load(words + kGroup / 2);
    __m512i sizes = _mm512_sub_epi32(odds(low, high), evens(low, high));
    sizes = _mm512_maskz_mov_epi32(
        _mm512_cmple_epu32_mask(sizes, _mm512_set1_epi32(kLongestWordKey)), sizes);

    std::array<Four, 4> products;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
      const __m512i owners =
          _mm512_add_epi8(load(kOwners.data()), _mm512_set1_epi8(static_cast<char>(16 * i)));
      const __mmask64 filled =
          _mm512_cmpgt_epi8_mask(load(kCounts.data()), _mm512_permutexvar_epi8(owners, sizes));
      group.keys[i].values =
          _mm512_mask_blend_epi8(filled, bytes_of_four(words + 4 * i), _mm512_set1_epi8(-1));
      products[i].values =
          _mm512_mullo_epi32(group.keys[i].values, load_table(WordKey::kFactors.data()));
    }
    const __m512i hashes = add_pairs(add_pairs(products[0].values, products[1].values),
                                     add_pairs(products[2].values, products[3].values));
    const __m512i slots =
        _mm512_srlv_epi32(hashes, _mm512_set1_epi32(static_cast<int>(homes_.shift)));
    store(group.offsets.data(), _mm512_slli_epi32(slots, std::countr_zero(sizeof(WordSlot))));
  }

  void prefetch(const Group& group) const noexcept {
#pragma GCC unroll 16
    for (const std::uint32_t offset : group.offsets) __builtin_prefetch(slot_at(offset));
  }

  TOKSERVE_AVX512 __m512i two_slots(const std::uint32_t* offsets) const noexcept {
    return _mm512_inserti64x4(_mm512_castsi256_si512(_mm256_loadu_epi64(slot_at(offsets[0]))),
                              _mm256_loadu_epi64(slot_at(offsets[1])), 1);
  }

  // Returns a bit for each word that is not home.
  TOKSERVE_AVX512 __mmask16 read_slots(const Group& group, WordEntry* entries) const noexcept {
    std::uint32_t halves = 0;  // Two bits for each word.
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
      const __m512i low = two_slots(&group.offsets[4 * i]);
      const __m512i high = two_slots(&group.offsets[4 * i + 2]);
      store(entries + 4 * i, _mm512_shuffle_i64x2(low, high, 0b11011101));
      const __m512i keys = _mm512_shuffle_i64x2(low, high, 0b10001000);
      halves |= std::uint32_t{_mm512_cmpneq_epi64_mask(keys, group.keys[i].values)} << 8 * i;
    }
    return static_cast<__mmask16>(_pext_u32(halves | halves >> 1U, 0x55555555));
  }

  WordHomes homes_;
  const char* text_;
  const Span* words_;
  WordEntry* entries_;
};

[[gnu::flatten]] TOKSERVE_AVX512 inline std::uint16_t* try_home_slots(
    WordHomes homes, const char* text, std::span<const Span> words, WordEntry* entries,
    std::uint16_t* others) noexcept {
  const std::size_t groups = words.size() / HomeSlots::kGroup;
  others = HomeSlots(homes, text, words.data(), entries).try_groups(groups, others);
  return scalar::try_home_slots_from(groups * HomeSlots::kGroup, homes, text, words, entries,
                                     others);
}

}  // namespace tokserve::tokenizers::avx512

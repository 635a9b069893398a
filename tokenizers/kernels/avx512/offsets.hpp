#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "tokenizers/kernels/avx512/vectors.hpp"
#include "tokenizers/kernels/avx512/write_ids.hpp"
#include "tokenizers/kernels/masks/mask.hpp"
#include "tokenizers/kernels/placed_output.hpp"

namespace tokserve::tokenizers::avx512 {

TOKSERVE_AVX512 inline __m512i all_of(std::uint32_t value) noexcept {
  return _mm512_set1_epi32(static_cast<int>(value));
}

// Writes the tokens that `four` has left, which are those of so many words.
TOKSERVE_AVX512 inline void add_inline_words(const FourEntries& four, const Span* words,
                                             std::size_t count, PlacedWriter& out) noexcept {
  static constexpr auto kOwners = elements<std::uint32_t>([](std::size_t i) { return i / 4; });
  static constexpr auto kEarlier =
      elements<std::uint32_t>([](std::size_t i) { return i / 2 + i % 2 * 16; });
  const __m512i values = four.of_tokens(four.values);
  const __m512i owners = four.of_tokens(load(kOwners.data()));
  const __m512i begins =
      _mm512_add_epi32(all_of(out.base),
                       _mm512_permutexvar_epi32(_mm512_add_epi32(owners, owners),
                                                _mm512_castsi256_si512(_mm256_loadu_epi32(words))));
  const __m512i byte_mask = all_of(PlacedToken::kInlineByteMask);
  const __m512i first = _mm512_add_epi32(
      begins, _mm512_and_si512(_mm512_srli_epi32(values, PlacedToken::kFirstByteShift), byte_mask));
  const __m512i last =
      _mm512_add_epi32(begins, _mm512_srli_epi32(values, PlacedToken::kLastByteShift));

  const __m512i earlier = load(kEarlier.data());
  store(out.ids + out.at, _mm512_and_si512(values, all_of(kIdLimit)));
  store(out.offsets + out.at, _mm512_permutex2var_epi32(first, earlier, last));
  store(out.offsets + out.at + 8,
        _mm512_permutex2var_epi32(first, _mm512_add_epi32(earlier, all_of(8)), last));
  store(out.word_ids + out.at,
        _mm512_add_epi32(all_of(out.word_id), _mm512_and_si512(owners, all_of(0 - out.word_step))));
  out.at += static_cast<std::size_t>(std::popcount(unsigned{four.tokens}));
  out.end_word(static_cast<std::uint32_t>(count));
}

// Eight tokens at a time, and at least sixteen, which few words have more than.
TOKSERVE_AVX512 inline void add_spilled_word(std::span<const std::uint32_t> values, Span word,
                                             PlacedWriter& out) noexcept {
  static constexpr auto kIdsThenPlaces =
      elements<std::uint32_t>([](std::size_t i) { return i % 8 * 2 + i / 8; });
  static constexpr auto kBytes =
      elements<std::uint8_t>([](std::size_t i) { return i / 8 * 8 + 4 + i % 8 / 4; });
  const __m512i begin = all_of(out.base + word.begin);
  const __m256i word_id = _mm256_set1_epi32(static_cast<int>(out.word_id));
  std::size_t done = 0;
  do {
#pragma GCC unroll 2
    for (int i = 0; i < 2; ++i, done += 8) {
      const __m512i eight = load(values.data() + 2 * done);
      const __m512i sorted = _mm512_permutexvar_epi32(load(kIdsThenPlaces.data()), eight);
      const __m512i bytes =
          _mm512_maskz_permutexvar_epi8(0x1111111111111111U, load(kBytes.data()), eight);
      const __m256i pieces = _mm256_srli_epi32(_mm512_extracti64x4_epi64(sorted, 1), 16);
      _mm256_storeu_epi32(out.ids + out.at + done, _mm512_castsi512_si256(sorted));
      store(out.offsets + out.at + done, _mm512_add_epi32(begin, bytes));
      _mm256_storeu_epi32(out.word_ids + out.at + done, _mm256_add_epi32(word_id, pieces));
    }
  } while (2 * done < values.size());
  out.at += values.size() / 2;
  out.end_spilled_word(values);
}

[[gnu::flatten]] TOKSERVE_AVX512 inline std::size_t write_placed(std::span<const WordEntry> entries,
                                                                 const Span* words,
                                                                 PlacedOutput& output) {
  constexpr std::size_t kMostStored = 16;
  std::size_t done = 0;
  for (PlacedWriter out(output); entries.size() - done >= 4;) {
    out.make_room(kMostStored);
    FourEntries four(&entries[done]);
    if (four.not_inline == 0) [[likely]] {
      add_inline_words(four, words + done, 4, out);
      done += 4;
      continue;
    }
    const std::size_t count = four.keep_inline();
    add_inline_words(four, words + done, count, out);
    done += count;
    if (!entries[done].is_spilled()) break;
    const std::span values = entries[done].spilled_values();
    out.make_room(values.size() / 2 + kMostStored);
    add_spilled_word(values, words[done++], out);
  }
  return done + scalar::write_placed(entries.subspan(done), words + done, output);
}

// For each 32 bytes of a block, a bit for each that starts a character, and the characters before.
class CharacterIndex {
 public:
  static constexpr std::size_t kNear = 16;  // The groups that a vector holds.

  TOKSERVE_AVX512 CharacterIndex(std::string_view block, std::uint32_t& characters,
                                 Buffer<std::uint32_t>& table) {
    const std::size_t groups = block.size() / 32 + 2 + kNear;
    table.resize(2 * groups);
    starts_ = table.data();
    before_ = starts_ + groups;
    std::uint32_t count = characters;
    for (std::size_t at = 0; at < block.size(); at += 64) {
      const masks::Mask inside = masks::first_bits(block.size() - at);
      const masks::Mask starts = _mm512_mask_cmpge_epi8_mask(
          inside, _mm512_maskz_loadu_epi8(inside, &block[at]), _mm512_set1_epi8(-64));
      std::memcpy(starts_ + at / 32, &starts, sizeof starts);
      before_[at / 32] = count;
      before_[at / 32 + 1] = count + count_bits(starts << 32U);
      count += count_bits(starts);
    }
    characters = count;
  }

  // How many characters there are up to and with the byte at each place.
  [[nodiscard]] TOKSERVE_AVX512 __m512i characters_through(__m512i places,
                                                           __mmask16 wanted) const noexcept {
    // Places nearly always rise, so the groups from the first one's on will do.
    const __m512i groups = _mm512_srli_epi32(places, 5);
    const auto first = static_cast<std::uint32_t>(_mm512_cvtsi512_si32(groups));
    const __m512i near = _mm512_sub_epi32(groups, all_of(first));
    __m512i starts = _mm512_permutexvar_epi32(near, load(starts_ + first));
    __m512i before = _mm512_permutexvar_epi32(near, load(before_ + first));
    if (_mm512_mask_cmpge_epu32_mask(wanted, near, all_of(kNear)) != 0) [[unlikely]] {
      starts = _mm512_mask_i32gather_epi32(starts, wanted, groups, starts_, 4);
      before = _mm512_mask_i32gather_epi32(before, wanted, groups, before_, 4);
    }
    const __m512i through = _mm512_sllv_epi32(starts, _mm512_andnot_si512(places, all_of(31)));
    return _mm512_add_epi32(before, _mm512_popcnt_epi32(through));
  }

 private:
  static std::uint32_t count_bits(masks::Mask bits) noexcept {
    return static_cast<std::uint32_t>(std::popcount(bits));
  }

  std::uint32_t* starts_;
  std::uint32_t* before_;
};

[[gnu::flatten]] TOKSERVE_AVX512 inline std::uint32_t resolve_origins(
    std::span<Offset> offsets, std::string_view block, std::uint32_t characters,
    Buffer<std::uint32_t>& table) {
  const CharacterIndex index(block, characters, table);
  for (std::size_t done = 0; done < offsets.size(); done += 8) {
    const auto wanted = static_cast<__mmask16>(masks::first_bits(2 * (offsets.size() - done)));
    const __m512i origins = _mm512_maskz_loadu_epi32(wanted, &offsets[done]);
    const __m512i through =
        index.characters_through(_mm512_andnot_si512(all_of(kEmptyOrigin), origins), wanted);
    // A start, and an end that is empty, stand before their character.
    const __mmask16 stand_before = _mm512_kor(_mm512_movepi32_mask(origins), 0x5555);
    _mm512_mask_storeu_epi32(&offsets[done], wanted,
                             _mm512_mask_sub_epi32(through, stand_before, through, all_of(1)));
  }
  return characters;
}

}  // namespace tokserve::tokenizers::avx512

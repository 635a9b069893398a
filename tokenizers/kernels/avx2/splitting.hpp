#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tokenizers/kernels/avx2/vectors.hpp"
#include "tokenizers/kernels/masks/byte_tables.hpp"
#include "tokenizers/kernels/masks/split_at_cuts.hpp"
#include "tokenizers/kernels/masks/split_by_classes.hpp"
#include "tokenizers/kernels/masks/split_words.hpp"

namespace tokserve::tokenizers::avx2 {

// What masks/mask.hpp asks for.
struct Set {
  using Mask = masks::Mask;

  class Bytes {
   public:
    TOKSERVE_AVX2 explicit Bytes(const void* bytes) noexcept
        : low_(load(bytes)), high_(load(static_cast<const char*>(bytes) + 32)) {}

    [[nodiscard]] TOKSERVE_AVX2 Mask equal_to(char byte) const noexcept {
      const __m256i wanted = _mm256_set1_epi8(byte);
      return join(_mm256_cmpeq_epi8(low_, wanted), _mm256_cmpeq_epi8(high_, wanted));
    }
    template <int Bit>
    [[nodiscard]] TOKSERVE_AVX2 Mask with_bit() const noexcept {
      return join(_mm256_slli_epi16(low_, 7 - Bit), _mm256_slli_epi16(high_, 7 - Bit));
    }

   private:
    TOKSERVE_AVX2 static Mask join(__m256i low, __m256i high) noexcept {
      return Mask{top_bits(high)} << 32U | top_bits(low);
    }

    __m256i low_;
    __m256i high_;
  };

  static void write_flags(const ClassTable& table, std::string_view stretch,
                          ClassTable::Flags* flags) noexcept {
    masks::write_flags_in_two_passes<Set>(table, stretch, flags);
  }

  // A shuffle looks in one row of 16, and gives 0 for a negative index. So a byte meets its own
  // row and those before it, and each row is taken as its difference from the one before.
  TOKSERVE_AVX2 static void write_ascii_flags(const ClassTable& table, std::string_view stretch,
                                              ClassTable::Flags* flags) noexcept {
    const ClassTable::Flags* const rows = table.first_plane();
    for (std::size_t at = 0; at < stretch.size(); at += 32) {
      const __m256i bytes = load(&stretch[at]);
      __m256i index = bytes;
      __m256i found = _mm256_shuffle_epi8(load_table(rows), index);
#pragma GCC unroll 7
      for (std::size_t row = 16; row < 128; row += 16) {
        const __m256i change =
            _mm256_xor_si256(load_table(rows + row), load_table(rows + row - 16));
        index = _mm256_sub_epi8(index, _mm256_set1_epi8(16));
        found = _mm256_xor_si256(found, _mm256_shuffle_epi8(change, index));
      }
      store(flags + at, _mm256_blendv_epi8(found, load(flags + at), bytes));
    }
  }

  static void append_spans(Mask begins, Mask ends, std::size_t base, Buffer<Span>& spans) {
    masks::append_spans_by_bit(begins, ends, base, spans);
  }

  TOKSERVE_AVX2 static void append_touching_spans(Mask ends, std::size_t base,
                                                  Buffer<Span>& spans) {
    Span* out = spans.room(masks::kWindow + 1);
    out->begin = static_cast<std::uint32_t>(base);
    __m256i first = _mm256_set1_epi32(static_cast<int>(base));
#pragma GCC unroll 8
    for (unsigned shift = 0; shift < masks::kWindow; shift += 8) {
      const std::size_t bits = ends >> shift & 0xFFU;
      const std::uint8_t* const places = masks::kPlacesTwice[bits].data();
      store(&out[0].end, _mm256_add_epi32(first, load_widened(places)));
      store(&out[4].end, _mm256_add_epi32(first, load_widened(places + 8)));
      out += _mm_popcnt_u64(bits);
      first = _mm256_add_epi32(first, _mm256_set1_epi32(8));
    }
    spans.set_end(out);
  }
};

[[gnu::flatten]] TOKSERVE_AVX2 inline void split_words(const WordRules& rules,
                                                       std::string_view text, std::size_t begin,
                                                       Buffer<Span>& words) {
  masks::split_words<Set>(rules, text, begin, words);
}

[[gnu::flatten]] TOKSERVE_AVX2 inline void split_by_classes(const ClassRules& rules,
                                                            std::string_view text,
                                                            std::size_t begin,
                                                            Buffer<Span>& spans) {
  masks::split_by_classes<Set>(rules, text, begin, spans);
}

[[gnu::flatten]] TOKSERVE_AVX2 inline void split_at_cuts(const std::uint8_t* is_cut,
                                                         const char* text, Span word,
                                                         Buffer<Span>& parts) {
  masks::split_at_cuts<Set>(is_cut, text, word, parts);
}

}  // namespace tokserve::tokenizers::avx2

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tokenizers/kernels/avx512/class_flags.hpp"
#include "tokenizers/kernels/avx512/vectors.hpp"
#include "tokenizers/kernels/masks/split_at_cuts.hpp"
#include "tokenizers/kernels/masks/split_by_classes.hpp"
#include "tokenizers/kernels/masks/split_words.hpp"

namespace tokserve::tokenizers::avx512 {

// What masks/mask.hpp asks for.
struct Set {
  using Mask = masks::Mask;

  class Bytes {
   public:
    TOKSERVE_AVX512 explicit Bytes(const void* bytes) noexcept : bytes_(load(bytes)) {}

    [[nodiscard]] TOKSERVE_AVX512 Mask equal_to(char byte) const noexcept {
      return _mm512_cmpeq_epi8_mask(bytes_, _mm512_set1_epi8(byte));
    }
    template <int Bit>
    [[nodiscard]] TOKSERVE_AVX512 Mask with_bit() const noexcept {
      return _mm512_test_epi8_mask(bytes_, _mm512_set1_epi8(static_cast<char>(1U << Bit)));
    }

   private:
    __m512i bytes_;
  };

  static void write_flags(const ClassTable& table, std::string_view stretch,
                          ClassTable::Flags* flags) noexcept {
    write_class_flags(table, stretch, flags);
  }

  TOKSERVE_AVX512 static void append_spans(Mask begins, Mask ends, std::size_t base,
                                           Buffer<Span>& spans) {
    // Eight spans of 32-bit numbers, from bytes of two vectors.
    static constexpr auto kFirstEight =
        elements<std::uint32_t>([](std::size_t i) { return i / 2 + i % 2 * 64; });
    const __m512i begin_places = places_of(begins);
    const __m512i end_places = places_of(ends);
    const __m512i first = _mm512_set1_epi32(static_cast<int>(base));
    __m512i picks = load(kFirstEight.data());
    Span* out = spans.room(masks::kWindow + kAtOnce);
    Span* const end = out + std::popcount(ends);
    do {
#pragma GCC unroll 3
      for (std::size_t i = 0; i < kAtOnce / 8; ++i, out += 8) {
        const __m512i within =
            _mm512_maskz_permutex2var_epi8(0x1111111111111111U, begin_places, picks, end_places);
        store(out, _mm512_add_epi32(first, within));
        picks = _mm512_add_epi32(picks, _mm512_set1_epi32(8));
      }
    } while (out < end);
    spans.set_end(end);
  }

  TOKSERVE_AVX512 static void append_touching_spans(Mask ends, std::size_t base,
                                                    Buffer<Span>& spans) {
    append_spans(ends | 1U, ends, base, spans);
  }

 private:
  static constexpr std::size_t kAtOnce = 24;  // Few windows have more words.
};

[[gnu::flatten]] TOKSERVE_AVX512 inline void split_words(const WordRules& rules,
                                                         std::string_view text, std::size_t begin,
                                                         Buffer<Span>& words) {
  masks::split_words<Set>(rules, text, begin, words);
}

[[gnu::flatten]] TOKSERVE_AVX512 inline void split_by_classes(const ClassRules& rules,
                                                              std::string_view text,
                                                              std::size_t begin,
                                                              Buffer<Span>& spans) {
  masks::split_by_classes<Set>(rules, text, begin, spans);
}

[[gnu::flatten]] TOKSERVE_AVX512 inline void split_at_cuts(const std::uint8_t* is_cut,
                                                           const char* text, Span word,
                                                           Buffer<Span>& parts) {
  masks::split_at_cuts<Set>(is_cut, text, word, parts);
}

}  // namespace tokserve::tokenizers::avx512

// Turns the bit masks of a vector scan into spans. Bit i stands for byte `base` + i.

#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/buffer.hpp"
#include "tokenizers/kernels/avx2/vectors.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve::tokenizers::avx2 {

// The place of the highest bit, of which there must be one.
inline std::size_t highest_bit(std::uint64_t bits) noexcept {
  return static_cast<std::size_t>(63 - __builtin_clzll(bits));
}

// Appends a span for each bit of `ends`, from the bit of `begins` that has the same rank.
TOKSERVE_AVX2 inline void append_spans(std::uint64_t begins, std::uint64_t ends, std::size_t base,
                                       Buffer<Span>& spans) {
  Span* out = spans.room(64);
  Span* const end = out + std::popcount(ends);
  // Writing past the count in a fixed stride spares the branch that a loop by bit mispredicts.
  do {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      *out++ = Span::of(base + _tzcnt_u64(begins), base + _tzcnt_u64(ends));
      begins = _blsr_u64(begins);
      ends = _blsr_u64(ends);
    }
  } while (ends != 0);
  spans.set_end(end);
}

// The same for spans that touch, from `base` on. As numbers they are `base`, then each end twice,
// and a table gives those for eight bits at a time.
TOKSERVE_AVX2 inline void append_touching_spans(std::uint64_t ends, std::size_t base,
                                                Buffer<Span>& spans) {
  static constexpr auto kPlacesTwice = [] {
    std::array<std::array<std::uint8_t, 16>, 256> table{};
    for (std::size_t bits = 0; bits < table.size(); ++bits) {
      for (std::size_t rest = bits, i = 0; rest != 0; rest &= rest - 1, i += 2) {
        table[bits][i] = table[bits][i + 1] = static_cast<std::uint8_t>(std::countr_zero(rest));
      }
    }
    return table;
  }();

  Span* out = spans.room(64 + 1);
  out->begin = static_cast<std::uint32_t>(base);
  __m256i first = _mm256_set1_epi32(static_cast<int>(base));
#pragma GCC unroll 8
  for (unsigned shift = 0; shift < 64; shift += 8) {
    const std::size_t bits = ends >> shift & 0xFFU;
    const std::uint8_t* const places = kPlacesTwice[bits].data();
    store(&out[0].end, _mm256_add_epi32(first, load_widened(places)));
    store(&out[4].end, _mm256_add_epi32(first, load_widened(places + 8)));
    out += _mm_popcnt_u64(bits);
    first = _mm256_add_epi32(first, _mm256_set1_epi32(8));
  }
  spans.set_end(out);
}

}  // namespace tokserve::tokenizers::avx2

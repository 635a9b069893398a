#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "tokenizers/simd/avx2.hpp"
#include "tokenizers/support/buffer.hpp"
#include "tokenizers/text/aligned_text.hpp"

#ifdef TOKSERVE_HAS_AVX2

namespace tokserve {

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

}  // namespace tokserve

#endif

// The loops of this folder work on 64 bytes of text at a time, as a bit for each byte. They are
// written once for all instruction sets, as templates of a `Set` that has:
//
//   Bytes                    64 bytes, from any address, with equal_to(byte) and with_bit<Bit>()
//   write_flags()            the classes of each byte of a text; see write_flags_of_sequences()
//   append_spans()           a span for each bit of `ends`, from the bit of `begins` of its rank
//   append_touching_spans()  the same for spans that touch, from `base` on
//
// A kernel calls them from a function that is flattened, which compiles them for its instructions.

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/buffer.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve::tokenizers::masks {

// Bit i stands for byte i, so `mask << 1` marks what follows and `mask >> 1` what precedes.
using Mask = std::uint64_t;
inline constexpr std::size_t kWindow = 64;

inline Mask first_bits(std::size_t count) noexcept {
  return count < kWindow ? (Mask{1} << count) - 1 : ~Mask{0};
}
inline Mask lowest(Mask mask) noexcept { return mask & (0 - mask); }
inline Mask run_starts(Mask mask) noexcept { return mask & ~(mask << 1U); }
// Adding a bit at the start of a run of ones carries through it, to the first bit past it.
inline Mask past_runs(Mask starts, Mask runs) noexcept { return (starts + runs) & ~runs; }

// The place of the lowest bit, or kWindow.
inline std::size_t lowest_bit(Mask bits) noexcept {
  return static_cast<std::size_t>(std::countr_zero(bits));
}
// The place of the highest bit, of which there must be one.
inline std::size_t highest_bit(Mask bits) noexcept {
  return static_cast<std::size_t>(63 - __builtin_clzll(bits));
}

// Writing past the count in a fixed stride spares the branch that a loop by bit mispredicts.
inline void append_spans_by_bit(Mask begins, Mask ends, std::size_t base, Buffer<Span>& spans) {
  Span* out = spans.room(kWindow);
  Span* const end = out + std::popcount(ends);
  do {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      *out++ = Span::of(base + lowest_bit(begins), base + lowest_bit(ends));
      begins &= begins - 1;
      ends &= ends - 1;
    }
  } while (ends != 0);
  spans.set_end(end);
}

}  // namespace tokserve::tokenizers::masks

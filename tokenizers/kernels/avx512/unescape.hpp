#pragma once

#include <bit>
#include <cstddef>

#include "tokenizers/kernels/avx512/vectors.hpp"
#include "tokenizers/kernels/json_cursor.hpp"
#include "tokenizers/kernels/masks/mask.hpp"

namespace tokserve::tokenizers::avx512 {

// Decodes plain text and the escapes \n, \r, \t and \", without a branch for them. It stops before
// anything else.
TOKSERVE_AVX512 inline void unescape_common(JsonCursor& cursor) noexcept {
  using masks::Mask;
  // An escape that straddles two blocks is decoded with the first, so the second skips a byte.
  Mask skipped = 0;
  for (JsonCursor at = cursor;; at.in += 64) {
    // What lies past the end reads as 0, which is a stop.
    const Mask inside = masks::first_bits(at.left());
    const __m512i bytes = _mm512_maskz_loadu_epi8(inside, at.in);
    const __m512i next = _mm512_maskz_loadu_epi8(at.left() > 64 ? inside : inside >> 1U, at.in + 1);
    const __m512i index = _mm512_subs_epu8(next, _mm512_set1_epi8(0x60));
    const Mask common = _mm512_mask_cmpeq_epi8_mask(
        _mm512_test_epi8_mask(next, next),
        _mm512_shuffle_epi8(load_table(kEscapeLetters.data()), index), next);

    // These masks are right as far as the first stop, since a doubled backslash is one.
    const Mask backslashes = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\\'));
    const Mask escaped = backslashes << 1U | skipped;
    const Mask stops = _mm512_cmplt_epu8_mask(bytes, _mm512_set1_epi8(' ')) |
                       (backslashes & ~common) |
                       (_mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('"')) & ~escaped);
    const __m512i decoded =
        _mm512_mask_shuffle_epi8(bytes, backslashes, load_table(kEscapeMeanings.data()), index);
    const __m512i packed = _mm512_mask_compress_epi8(decoded, ~escaped, decoded);
    if (stops == 0) [[likely]] {
      store(at.out, packed);
      at.out += std::popcount(~escaped);
      skipped = backslashes >> 63U;
      continue;
    }

    // The rest of the block is still to be read, so it must not be spoiled.
    const auto size =
        static_cast<std::size_t>(std::popcount(~escaped & (masks::lowest(stops) - 1)));
    _mm512_mask_storeu_epi8(at.out, masks::first_bits(size), packed);
    cursor.in = at.in + masks::lowest_bit(stops);
    cursor.out = at.out + size;
    return;
  }
}

}  // namespace tokserve::tokenizers::avx512

#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tokenizers/kernels/ascii_map.hpp"
#include "tokenizers/kernels/avx2/vectors.hpp"
#include "tokenizers/kernels/byte_set.hpp"
#include "tokenizers/kernels/scalar/scalar.hpp"

namespace tokserve::tokenizers::avx2 {

TOKSERVE_AVX2 inline std::size_t find_member(const ByteSet& set, std::string_view text,
                                             std::size_t from) noexcept {
  if (text.size() < 32) return scalar::find_member(set, text, from);
  const __m256i ascii_rows = load_table(set.rows());
  const __m256i other_rows = load_table(set.rows() + 16);
  for (; from < text.size(); from += 32) {
    // The last load steps back to stay inside the text.
    const std::size_t start = std::min(from, text.size() - 32);
    const std::uint32_t found =
        members(ascii_rows, other_rows, load(&text[start])) >> (from - start);
    if (found != 0) return from + static_cast<std::size_t>(std::countr_zero(found));
  }
  return text.size();
}

TOKSERVE_AVX2 inline std::size_t find_members(const ByteSet& set, std::string_view text,
                                              std::uint16_t* places) noexcept {
  const __m256i ascii_rows = load_table(set.rows());
  const __m256i other_rows = load_table(set.rows() + 16);
  std::uint16_t* out = places;
  for (std::size_t at = 0; at < text.size(); at += 64) {
    std::uint64_t found = members(ascii_rows, other_rows, load(text.data() + at + 32));
    found = found << 32U | members(ascii_rows, other_rows, load(text.data() + at));
    if (found == 0) continue;
    if (text.size() - at < 64) found = _bzhi_u64(found, static_cast<unsigned>(text.size() - at));
    std::uint16_t* const end = out + std::popcount(found);
    // Writing past the count in a fixed stride spares the branch that a loop by bit mispredicts.
    do {
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i) {
        *out++ = static_cast<std::uint16_t>(at + _tzcnt_u64(found));
        found = _blsr_u64(found);
      }
    } while (found != 0);
    out = end;
  }
  return static_cast<std::size_t>(out - places);
}

// A pass for each row that changes, since real maps have one to three.
TOKSERVE_AVX2 inline void map_ascii(const AsciiMap& map, std::string_view text,
                                    char* out) noexcept {
  const char* mapped = text.data();
  for (const std::uint8_t row : map.changed_rows()) {
    const __m256i table = load_table(&map.flips()[row]);
    const __m256i first = _mm256_set1_epi8(static_cast<char>(row));
    for (std::size_t i = 0; i < text.size(); i += 32) {
      // A byte of another row gets its top bit set, for which the shuffle gives 0.
      const __m256i index =
          _mm256_adds_epu8(_mm256_xor_si256(load(&text[i]), first), _mm256_set1_epi8(0x70));
      store(out + i, _mm256_xor_si256(load(mapped + i), _mm256_shuffle_epi8(table, index)));
    }
    mapped = out;
  }
}

}  // namespace tokserve::tokenizers::avx2

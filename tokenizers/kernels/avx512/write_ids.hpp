#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tokenizers/kernels/avx512/vectors.hpp"
#include "tokenizers/kernels/scalar/scalar.hpp"
#include "tokenizers/kernels/word_entry.hpp"

namespace tokserve::tokenizers::avx512 {

// Four entries in a vector, and which of its values are tokens.
struct FourEntries {
  TOKSERVE_AVX512 explicit FourEntries(const WordEntry* entries) noexcept : values(load(entries)) {
    static constexpr auto kRanks = elements<std::uint32_t>([](std::size_t i) { return i % 4; });
    counts = _mm512_srli_epi32(_mm512_shuffle_epi32(values, _MM_PERM_DDDD), WordEntry::kValueBits);
    tokens = _mm512_cmpgt_epu32_mask(counts, load(kRanks.data()));
    not_inline = _mm512_cmpgt_epu32_mask(counts, _mm512_set1_epi32(WordEntry::kInlineValues));
    values = _mm512_and_si512(values, _mm512_set1_epi32((1U << WordEntry::kValueBits) - 1));
  }

  // Leaves only the tokens before the first entry that is not inline, and returns its place.
  TOKSERVE_AVX512 std::size_t keep_inline() noexcept {
    tokens &= static_cast<__mmask16>(_blsmsk_u32(not_inline) >> 1U);
    return _tzcnt_u32(not_inline) / WordEntry::kInlineValues;
  }

  TOKSERVE_AVX512 __m512i of_tokens(__m512i all) const noexcept {
    return _mm512_mask_compress_epi32(all, tokens, all);
  }

  __m512i values;
  __m512i counts;
  __mmask16 tokens;
  __mmask16 not_inline;
};

[[gnu::flatten]] TOKSERVE_AVX512 inline std::size_t write_ids(std::span<const WordEntry> entries,
                                                              TokenId*& end) noexcept {
  TokenId* out = end;
  std::size_t done = 0;
  while (entries.size() - done >= 4) {
    FourEntries four(&entries[done]);
    if (four.not_inline == 0) [[likely]] {
      store(out, four.of_tokens(four.values));
      out += std::popcount(unsigned{four.tokens});
      done += 4;
      continue;
    }
    done += four.keep_inline();
    store(out, four.of_tokens(four.values));
    out += std::popcount(unsigned{four.tokens});
    if (!entries[done].has_few_spilled()) break;
    const std::span values = entries[done++].spilled_values();
    store(out, load(values.data()));
    out += values.size();
  }
  end = out;
  return done + scalar::write_ids(entries.subspan(done), end);
}

}  // namespace tokserve::tokenizers::avx512

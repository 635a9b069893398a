#include "tokenizers/simd/ascii_map.hpp"

#include <algorithm>
#include <span>

#include "tokenizers/simd/avx2.hpp"
#include "tokenizers/unicode/utf8.hpp"

namespace tokserve {
namespace {

#ifdef TOKSERVE_HAS_AVX2
// A pass for each row that changes, since real maps have one to three.
TOKSERVE_AVX2 void copy_avx2(const std::uint8_t* flips, std::span<const std::uint8_t> rows,
                             std::string_view text, char* out) noexcept {
  const char* mapped = text.data();
  for (const std::uint8_t row : rows) {
    const __m256i table = avx2::load_table(flips + row);
    const __m256i first = _mm256_set1_epi8(static_cast<char>(row));
    for (std::size_t i = 0; i < text.size(); i += 32) {
      // A byte of another row gets its top bit set, for which the shuffle gives 0.
      const __m256i index =
          _mm256_adds_epu8(_mm256_xor_si256(avx2::load(&text[i]), first), _mm256_set1_epi8(0x70));
      _mm256_storeu_si256(
          reinterpret_cast<__m256i*>(out + i),
          _mm256_xor_si256(avx2::load(mapped + i), _mm256_shuffle_epi8(table, index)));
    }
    mapped = out;
  }
}
#endif

}  // namespace

void AsciiMap::set(char from, char to) {
  flips_[utf8::byte(from)] = utf8::byte(from) ^ utf8::byte(to);
  const std::uint8_t row = utf8::byte(from) & 0xF0U;
  if (from != to && std::ranges::count(changed_rows_, row) == 0) changed_rows_.push_back(row);
}

void AsciiMap::copy(std::string_view text, char* out) const noexcept {
  if (changed_rows_.empty()) {
    text.copy(out, text.size());
    return;
  }
#ifdef TOKSERVE_HAS_AVX2
  if (kernel_ == Kernel::kAvx2) {
    copy_avx2(flips_.data(), changed_rows_, text, out);
    return;
  }
#endif
  for (const char c : text) *out++ = static_cast<char>(c ^ flips_[utf8::byte(c)]);
}

}  // namespace tokserve

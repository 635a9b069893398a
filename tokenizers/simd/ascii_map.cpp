#include "tokenizers/simd/ascii_map.hpp"

#include <algorithm>
#include <bit>

#include "tokenizers/simd/avx2.hpp"

namespace tokserve {
namespace {

#ifdef TOKSERVE_HAS_AVX2
// Looks each byte up in the `Rows` rows of 16 at `map`, choosing among them by its high bits.
template <int Rows>
TOKSERVE_AVX2 __m256i look_up(const char* map, __m256i bytes) noexcept {
  if constexpr (Rows == 1) {
    return _mm256_shuffle_epi8(avx2::load_table(map), bytes);
  } else {
    constexpr int kBitToTop = 4 - std::countr_zero(unsigned{Rows});
    return _mm256_blendv_epi8(look_up<Rows / 2>(map, bytes),
                              look_up<Rows / 2>(map + Rows / 2 * 16, bytes),
                              _mm256_slli_epi16(bytes, kBitToTop));
  }
}

TOKSERVE_AVX2 std::size_t map_prefix_avx2(const char* map, std::string_view text,
                                          char* out) noexcept {
  for (std::size_t i = 0; i < text.size(); i += 32) {
    const __m256i bytes = avx2::load(&text[i]);
    const __m256i mapped = look_up<8>(map, bytes);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + i), mapped);
    if (const std::uint32_t stops = avx2::top_bits(_mm256_or_si256(bytes, mapped)); stops != 0) {
      return std::min(text.size(), i + static_cast<std::size_t>(std::countr_zero(stops)));
    }
  }
  return text.size();
}
#endif

}  // namespace

std::size_t AsciiMap::map_prefix(std::string_view text, char* out) const noexcept {
#ifdef TOKSERVE_HAS_AVX2
  if (kernel_ == Kernel::kAvx2) return map_prefix_avx2(map_.data(), text, out);
#endif
  std::size_t i = 0;
  for (; i < text.size() && maps(text[i]); ++i) out[i] = map_[static_cast<unsigned char>(text[i])];
  return i;
}

}  // namespace tokserve

#include "tokenizers/simd/byte_set.hpp"

#include <bit>

#include "tokenizers/simd/avx2.hpp"
#include "tokenizers/unicode/utf8.hpp"

namespace tokserve {
namespace {

#ifdef TOKSERVE_HAS_AVX2
// The text has at least 32 bytes.
TOKSERVE_AVX2 std::size_t search_avx2(const std::uint8_t* rows, std::string_view text,
                                      std::size_t from) noexcept {
  const __m256i ascii_rows = avx2::load_table(rows);
  const __m256i other_rows = avx2::load_table(rows + 16);
  for (; from < text.size(); from += 32) {
    // The last load steps back to stay inside the text.
    const std::size_t start = std::min(from, text.size() - 32);
    const std::uint32_t found =
        avx2::members(ascii_rows, other_rows, avx2::load(&text[start])) >> (from - start);
    if (found != 0) return from + static_cast<std::size_t>(std::countr_zero(found));
  }
  return text.size();
}
#endif

}  // namespace

void ByteSet::add(char byte) noexcept {
  const unsigned value = utf8::byte(byte);
  members_[value] = true;
  rows_[value / 128 * 16 + value % 16] |= static_cast<std::uint8_t>(1U << (value / 16 % 8));
}

void ByteSet::add_first_bytes(char32_t begin, char32_t end) noexcept {
  const auto first_byte = [](char32_t code) {
    std::array<char, utf8::kMaxBytes> bytes{};
    utf8::encode(code, bytes.data());
    return unsigned{utf8::byte(bytes[0])};
  };
  for (unsigned byte = first_byte(begin); byte <= first_byte(end - 1); ++byte) {
    if (!utf8::is_continuation(static_cast<char>(byte))) add(static_cast<char>(byte));
  }
}

std::size_t ByteSet::search(std::string_view text, std::size_t from) const noexcept {
#ifdef TOKSERVE_HAS_AVX2
  if (kernel_ == Kernel::kAvx2 && text.size() >= 32) return search_avx2(rows_.data(), text, from);
#endif
  while (from < text.size() && !contains(text[from])) ++from;
  return from;
}

}  // namespace tokserve

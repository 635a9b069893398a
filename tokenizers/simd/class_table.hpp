#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "tokenizers/simd/avx2.hpp"
#include "tokenizers/unicode/code_point_map.hpp"
#include "tokenizers/unicode/utf8.hpp"

namespace tokserve {

// Up to eight classes of characters, as a flag each.
class ClassTable {
 public:
  using Flags = std::uint8_t;

  void add(const CodePointSet& members, Flags flag);

  [[nodiscard]] Flags operator[](char32_t code) const noexcept { return flags_[code]; }

  // For a character that is not ASCII. Its first two bytes mostly tell, which spares decoding it.
  [[nodiscard]] Flags of_sequence(const char* at) const noexcept {
    std::uint16_t two_bytes = 0;
    std::memcpy(&two_bytes, at, sizeof two_bytes);
    const Flags flags = by_two_bytes_[two_bytes & kTwoBytesMask];
    if (flags == kMixed) [[unlikely]]
      return flags_[utf8::decode(at).code];
    return flags;
  }

  // For the class of one flag: by low nibble, a bit for each high nibble.
  [[nodiscard]] const std::uint8_t* ascii_rows(Flags flag) const noexcept {
    return ascii_rows_[static_cast<std::size_t>(std::countr_zero(flag))].data();
  }

 private:
  static constexpr Flags kMixed = 0xFF;
  static constexpr std::size_t kTwoBytesMask = 0x3F3F;

  CodePointMap<Flags> flags_;
  std::vector<Flags> by_two_bytes_ = std::vector<Flags>(kTwoBytesMask + 1);
  std::array<std::array<std::uint8_t, 16>, 8> ascii_rows_{};
};

#ifdef TOKSERVE_HAS_AVX2

// The classes of 64 bytes of text, as a bit for each byte. Every byte of a character has the
// character's classes. Bits past the end of the text are 0.
class ClassWindow {
 public:
  static constexpr std::size_t kSize = 64;

  // `text` starts at a character, and kSize bytes can be read there.
  TOKSERVE_AVX2 ClassWindow(const ClassTable& table, const char* text, std::size_t size) noexcept
      : table_(table),
        low_(avx2::load(text)),
        high_(avx2::load(text + 32)),
        inside_(size < kSize ? (std::uint64_t{1} << size) - 1 : ~std::uint64_t{0}),
        non_ascii_(join(avx2::top_bits(low_), avx2::top_bits(high_)) & inside_) {
    if (non_ascii_ == 0) return;
    continuations_ = non_ascii_ & ~join(avx2::top_bits(_mm256_add_epi8(low_, low_)),
                                        avx2::top_bits(_mm256_add_epi8(high_, high_)));
    for (std::uint64_t leads = non_ascii_ & ~continuations_; leads != 0; leads &= leads - 1) {
      const auto at = static_cast<std::size_t>(std::countr_zero(leads));
      // Flags that land past the character are overwritten, or lie on ASCII and are ignored.
      const std::uint32_t flags = table.of_sequence(text + at) * 0x01010101U;
      std::memcpy(&flags_[at], &flags, sizeof flags);
    }
  }

  template <ClassTable::Flags Flag>
  [[nodiscard]] TOKSERVE_AVX2 std::uint64_t in_class() const noexcept {
    const __m256i rows = avx2::load_table(table_.ascii_rows(Flag));
    const std::uint64_t ascii =
        join(avx2::members(_mm256_shuffle_epi8(rows, low_), avx2::row_bits(low_)),
             avx2::members(_mm256_shuffle_epi8(rows, high_), avx2::row_bits(high_)));
    if (non_ascii_ == 0) return ascii & inside_;
    constexpr int kToTop = std::countl_zero(Flag);
    const std::uint64_t others =
        join(avx2::top_bits(_mm256_slli_epi16(avx2::load(flags_.data()), kToTop)),
             avx2::top_bits(_mm256_slli_epi16(avx2::load(flags_.data() + 32), kToTop)));
    return (ascii & inside_) | (others & non_ascii_);
  }

  [[nodiscard]] TOKSERVE_AVX2 std::uint64_t equal_to(char byte) const noexcept {
    const __m256i wanted = _mm256_set1_epi8(byte);
    return inside_ & join(avx2::top_bits(_mm256_cmpeq_epi8(low_, wanted)),
                          avx2::top_bits(_mm256_cmpeq_epi8(high_, wanted)));
  }

  [[nodiscard]] std::uint64_t inside() const noexcept { return inside_; }
  [[nodiscard]] std::uint64_t non_ascii() const noexcept { return non_ascii_; }
  [[nodiscard]] std::uint64_t continuations() const noexcept { return continuations_; }

 private:
  static std::uint64_t join(std::uint32_t low, std::uint32_t high) noexcept {
    return std::uint64_t{high} << 32U | low;
  }

  const ClassTable& table_;
  __m256i low_;
  __m256i high_;
  std::uint64_t inside_;
  std::uint64_t non_ascii_;
  std::uint64_t continuations_ = 0;
  std::array<ClassTable::Flags, kSize + utf8::kMaxBytes> flags_{};
};

#endif

}  // namespace tokserve

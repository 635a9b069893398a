#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tokenizers/kernels/avx2/vectors.hpp"
#include "tokenizers/kernels/class_table.hpp"

namespace tokserve::tokenizers::avx2 {

// The classes of 64 bytes of text, as a bit for each byte. Every byte of a character has the
// character's classes. Bits past the end of the text are 0.
class ClassWindow {
 public:
  static constexpr std::size_t kSize = 64;

  // `text` starts at a character, and kSize bytes can be read there.
  TOKSERVE_AVX2 ClassWindow(const ClassTable& table, const char* text, std::size_t size) noexcept
      : table_(table),
        low_(load(text)),
        high_(load(text + 32)),
        inside_(size < kSize ? (std::uint64_t{1} << size) - 1 : ~std::uint64_t{0}),
        non_ascii_(join(top_bits(low_), top_bits(high_)) & inside_) {
    if (non_ascii_ == 0) return;
    continuations_ = non_ascii_ & ~join(top_bits(_mm256_add_epi8(low_, low_)),
                                        top_bits(_mm256_add_epi8(high_, high_)));
    for (std::uint64_t leads = non_ascii_ & ~continuations_; leads != 0; leads &= leads - 1) {
      const auto at = static_cast<std::size_t>(std::countr_zero(leads));
      // Flags that land past the character are overwritten, or lie on ASCII and are ignored.
      const std::uint32_t flags = table.of_sequence(text + at) * 0x01010101U;
      std::memcpy(&flags_[at], &flags, sizeof flags);
    }
  }

  template <ClassTable::Flags Flag>
  [[nodiscard]] TOKSERVE_AVX2 std::uint64_t in_class() const noexcept {
    const __m256i rows = load_table(table_.ascii_rows(Flag));
    const std::uint64_t ascii = join(members(_mm256_shuffle_epi8(rows, low_), row_bits(low_)),
                                     members(_mm256_shuffle_epi8(rows, high_), row_bits(high_)));
    if (non_ascii_ == 0) return ascii & inside_;
    constexpr int kToTop = std::countl_zero(Flag);
    const std::uint64_t others =
        join(top_bits(_mm256_slli_epi16(load(flags_.data()), kToTop)),
             top_bits(_mm256_slli_epi16(load(flags_.data() + 32), kToTop)));
    return (ascii & inside_) | (others & non_ascii_);
  }

  [[nodiscard]] TOKSERVE_AVX2 std::uint64_t equal_to(char byte) const noexcept {
    const __m256i wanted = _mm256_set1_epi8(byte);
    return inside_ & join(top_bits(_mm256_cmpeq_epi8(low_, wanted)),
                          top_bits(_mm256_cmpeq_epi8(high_, wanted)));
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

}  // namespace tokserve::tokenizers::avx2

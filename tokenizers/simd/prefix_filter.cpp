#include "tokenizers/simd/prefix_filter.hpp"

#include <algorithm>
#include <bit>

#include "tokenizers/simd/avx2.hpp"

namespace tokserve {
namespace {

constexpr std::uint64_t kAnyByte = ~std::uint64_t{0};

unsigned low_bits(char byte) noexcept { return utf8::byte(byte) & 0x3FU; }

#ifdef TOKSERVE_HAS_AVX2
TOKSERVE_AVX2 std::size_t find_first_bytes_avx2(const std::uint8_t* rows, std::string_view text,
                                                std::uint16_t* places) noexcept {
  const __m256i ascii_rows = avx2::load_table(rows);
  const __m256i other_rows = avx2::load_table(rows + 16);
  std::uint16_t* out = places;
  for (std::size_t at = 0; at < text.size(); at += 64) {
    std::uint64_t found = avx2::members(ascii_rows, other_rows, avx2::load(text.data() + at + 32));
    found = found << 32U | avx2::members(ascii_rows, other_rows, avx2::load(text.data() + at));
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
#endif

}  // namespace

void PrefixFilter::add(std::string_view prefix) {
  const unsigned first = utf8::byte(prefix[0]);
  if (tails_of_[first] == 0) {
    tails_.emplace_back();
    tails_of_[first] = static_cast<std::uint8_t>(tails_.size());
    rows_[first / 128 * 16 + first % 16] |= static_cast<std::uint8_t>(1U << (first / 16 % 8));
  }
  Tails& tails = tails_[tails_of_[first] - 1];
  if (prefix.size() == 1) {
    tails.fill(kAnyByte);
  } else {
    tails[low_bits(prefix[1])] |=
        prefix.size() == 2 ? kAnyByte : std::uint64_t{1} << low_bits(prefix[2]);
  }
}

void PrefixFilter::add_characters(char32_t begin, char32_t end) {
  // Characters of four bytes share their first three in blocks of 64.
  for (char32_t code = begin; code < end; code = code < 0x10000 ? code + 1 : (code | 0x3FU) + 1) {
    std::array<char, utf8::kMaxBytes> bytes{};
    add({bytes.data(), utf8::encode(code, bytes.data())});
  }
}

std::size_t PrefixFilter::find_first_bytes(std::string_view text,
                                           std::uint16_t* places) const noexcept {
#ifdef TOKSERVE_HAS_AVX2
  if (kernel_ == Kernel::kAvx2) return find_first_bytes_avx2(rows_.data(), text, places);
#endif
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (tails_of_[utf8::byte(text[at])] != 0) places[count++] = static_cast<std::uint16_t>(at);
  }
  return count;
}

// In Cyrillic or Japanese most characters get this far, so it has no branch.
std::size_t PrefixFilter::keep_likely(const char* text, std::uint16_t* places,
                                      std::size_t count) const noexcept {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint16_t place = places[i];
    const char* const bytes = text + place;
    const Tails& tails = tails_[std::size_t{tails_of_[utf8::byte(bytes[0])]} - 1];
    places[kept] = place;
    kept += tails[low_bits(bytes[1])] >> low_bits(bytes[2]) & 1U;
  }
  return kept;
}

bool PrefixFilter::Search::search_on(std::size_t from) noexcept {
  begin_ = std::max(from, end_);
  if (begin_ >= text_.size() || filter_.tails_.empty()) return false;
  const std::string_view stretch = text_.substr(begin_, kStretch);
  end_ = begin_ + stretch.size();
  count_ = filter_.keep_likely(stretch.data(), places_.data(),
                               filter_.find_first_bytes(stretch, places_.data()));
  taken_ = 0;
  return true;
}

}  // namespace tokserve

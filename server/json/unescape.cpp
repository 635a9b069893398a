#include "server/json/unescape.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "tokenizers/errors.hpp"
#include "tokenizers/simd/avx2.hpp"
#include "tokenizers/unicode/utf8.hpp"

namespace tokserve {
namespace {

// `out` never passes `in`.
struct Cursor {
  const char* in;
  const char* end;
  char* out;

  [[nodiscard]] std::size_t left() const noexcept { return static_cast<std::size_t>(end - in); }
};

// Sixteen for a byte that is no hex digit.
constexpr auto kHexValues = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(16);
  for (std::uint8_t value = 0; value < 16; ++value) {
    values[utf8::byte("0123456789abcdef"[value])] = value;
    values[utf8::byte("0123456789ABCDEF"[value])] = value;
  }
  return values;
}();

// Reads \uXXXX.
char32_t read_code_unit(Cursor& at) {
  if (at.left() < 6 || at.in[0] != '\\' || at.in[1] != 'u') throw InputError(kBadEscape);
  const auto digit = [&at](std::size_t i) -> char32_t { return kHexValues[utf8::byte(at.in[i])]; };
  if ((digit(2) | digit(3) | digit(4) | digit(5)) >= 16) throw InputError(kBadEscape);
  const char32_t unit = digit(2) << 12U | digit(3) << 8U | digit(4) << 4U | digit(5);
  at.in += 6;
  return unit;
}

char32_t read_code_point(Cursor& at) {
  const char32_t first = read_code_unit(at);
  if (first < 0xD800 || first >= 0xE000) return first;
  const char32_t second = read_code_unit(at);
  if (first >= 0xDC00 || second < 0xDC00 || second >= 0xE000) throw InputError(kBadEscape);
  return 0x10000 + ((first - 0xD800) << 10U) + (second - 0xDC00);
}

void decode_escape(Cursor& at) {
  if (at.left() < 2) throw InputError(kUnclosedString);
  char byte = at.in[1];
  switch (byte) {
    case 'u': at.out += utf8::encode(read_code_point(at), at.out); return;
    case 'b': byte = '\b'; break;
    case 'f': byte = '\f'; break;
    case 'n': byte = '\n'; break;
    case 'r': byte = '\r'; break;
    case 't': byte = '\t'; break;
    case '"':
    case '/':
    case '\\': break;
    default: throw InputError(kBadEscape);
  }
  *at.out++ = byte;
  at.in += 2;
}

#ifdef TOKSERVE_HAS_AVX2

constexpr std::size_t kBlock = 32;

// For each set of eight bytes to drop, the shuffle that moves the others to the front.
constexpr auto kPackings = [] {
  std::array<std::array<std::uint8_t, 8>, 256> packings{};
  for (std::size_t dropped = 0; dropped < packings.size(); ++dropped) {
    std::size_t size = 0;
    for (std::uint8_t i = 0; i < 8; ++i) {
      if ((dropped >> i & 1U) == 0) packings[dropped][size++] = i;
    }
  }
  return packings;
}();

TOKSERVE_AVX2 inline __m256i equal(__m256i bytes, char byte) noexcept {
  return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte));
}

// The common escapes and what they mean, by the low bits of how far their letters lie above 0x60.
constexpr std::array<char, 16> kLetters{'"', 0, 'r', 0, 't', 0, 0, 0, 0, 0, 0, 0, 0, 0, 'n'};
constexpr std::array<char, 16> kMeanings{'"', 0, '\r', 0, '\t', 0, 0, 0, 0, 0, 0, 0, 0, 0, '\n'};

TOKSERVE_AVX2 inline __m128i pack_eight(__m128i bytes, std::uint32_t dropped) noexcept {
  return _mm_shuffle_epi8(bytes, _mm_loadu_si64(&kPackings[dropped & 0xFFU]));
}

// Writes the bytes that are not dropped, and returns their end. It may spoil a whole block.
TOKSERVE_AVX2 inline char* pack(__m256i bytes, std::uint32_t dropped, char* out) noexcept {
  const __m128i low = _mm256_castsi256_si128(bytes);
  const __m128i high = _mm256_extracti128_si256(bytes, 1);
  const __m128i first = pack_eight(low, dropped);
  const __m128i second = pack_eight(_mm_srli_si128(low, 8), dropped >> 8U);
  const __m128i third = pack_eight(high, dropped >> 16U);
  const __m128i fourth = pack_eight(_mm_srli_si128(high, 8), dropped >> 24U);
  _mm_storeu_si64(out, first);
  _mm_storeu_si64(out + 8 - std::popcount(dropped & 0xFFU), second);
  _mm_storeu_si64(out + 16 - std::popcount(dropped & 0xFFFFU), third);
  _mm_storeu_si64(out + 24 - std::popcount(dropped & 0xFFFFFFU), fourth);
  return out + kBlock - std::popcount(dropped);
}

// Decodes plain text and the escapes \n, \r, \t and \", without a branch for them. It stops before
// anything else, and may stop before one of those too.
TOKSERVE_AVX2 void decode_common(Cursor& cursor) noexcept {
  const __m256i letters = avx2::load_table(kLetters.data());
  const __m256i meanings = avx2::load_table(kMeanings.data());
  for (Cursor at = cursor;; at.in += kBlock) {
    const __m256i bytes = avx2::load(at.in);
    const __m256i next = avx2::load(at.in + 1);
    const __m256i index = _mm256_subs_epu8(next, _mm256_set1_epi8(0x60));
    const __m256i is_common = _mm256_cmpeq_epi8(_mm256_shuffle_epi8(letters, index), next);
    const __m256i is_backslash = equal(bytes, '\\');
    const __m256i is_control = equal(_mm256_subs_epu8(bytes, _mm256_set1_epi8(31)), 0);
    const __m256i decoded =
        _mm256_blendv_epi8(bytes, _mm256_shuffle_epi8(meanings, index), is_backslash);

    // These masks are right as far as the first stop, since a doubled backslash is one.
    const std::uint32_t backslashes = avx2::top_bits(is_backslash);
    const std::uint32_t escaped = backslashes << 1U;
    std::uint32_t stops =
        avx2::top_bits(_mm256_or_si256(is_control, _mm256_andnot_si256(is_common, is_backslash))) |
        (avx2::top_bits(equal(bytes, '"')) & ~escaped) | (backslashes & 1U << (kBlock - 1));
    if (at.left() < kBlock) stops |= 1U << at.left();
    if (stops == 0) [[likely]] {
      at.out = pack(decoded, escaped, at.out);
      continue;
    }

    // The rest of the block is still to be read, so it must not be spoiled.
    const int taken = std::countr_zero(stops);
    const int size = taken - std::popcount(escaped & ((1U << taken) - 1));
    std::array<char, kBlock> packed{};
    pack(decoded, escaped, packed.data());
    at.out = std::copy_n(packed.data(), size, at.out);
    at.in += taken;
    cursor = at;
    return;
  }
}

#else

void decode_common(Cursor& at) noexcept {
  while (at.left() > 0 && *at.in != '"' && *at.in != '\\' && utf8::byte(*at.in) >= ' ') {
    *at.out++ = *at.in++;
  }
}

#endif

}  // namespace

Unescaped unescape_in_place(std::span<char> json) {
  Cursor at{json.data(), json.data() + json.size(), json.data()};
  for (;;) {
    decode_common(at);
    if (at.left() == 0) throw InputError(kUnclosedString);
    if (*at.in == '"') break;
    if (*at.in != '\\') throw InputError(kUnescapedControl);
    while (at.left() > 0 && *at.in == '\\') decode_escape(at);
  }
  return {{json.data(), at.out}, json.size() - at.left()};
}

}  // namespace tokserve

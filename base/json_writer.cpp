#include "base/json_writer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <limits>

namespace tokserve {
namespace {

static_assert(std::endian::native == std::endian::little);

// Ten digits and a comma, and the rest of the last word stored.
constexpr std::size_t kRoomForNumber = 16;
constexpr std::uint32_t kMillion = 1'000'000;

// The three digits of each number, as bytes from 0 to 9. A table of whole ids would not stay in the
// processor's cache.
constexpr auto kThreeDigits = [] {
  std::array<std::uint32_t, 1000> digits{};
  for (std::uint32_t number = 0; number < digits.size(); ++number) {
    digits[number] = number / 100 | number / 10 % 10 << 8U | number % 10 << 16U;
  }
  return digits;
}();

std::uint64_t six_digits(std::uint32_t number) noexcept {
  return kThreeDigits[number / 1000] | std::uint64_t{kThreeDigits[number % 1000]} << 24U;
}

// Writes all but the first `skipped` bits' worth of the digits, and a comma.
char* write_digits(char* out, std::uint64_t digits, unsigned skipped) noexcept {
  constexpr auto kZeros = std::bit_cast<std::uint64_t>(std::to_array("000000,"));
  const std::uint64_t text = (digits | kZeros) >> skipped;
  std::memcpy(out, &text, sizeof text);
  return out + 7 - skipped / 8;
}

char* write_below_million(char* out, std::uint32_t number) noexcept {
  constexpr std::uint64_t kLastDigit = std::uint64_t{1} << 40U;
  const std::uint64_t digits = six_digits(number);
  return write_digits(out, digits,
                      static_cast<unsigned>(std::countr_zero(digits | kLastDigit)) / 8 * 8);
}

// Writes "NUMBER,". std::to_chars would branch on its length, which cannot be predicted.
[[gnu::always_inline]] inline char* write_element(char* out, std::uint32_t number) noexcept {
  if (number < kMillion) [[likely]] {
    return write_below_million(out, number);
  }
  return write_digits(write_below_million(out, number / kMillion) - 1,
                      six_digits(number % kMillion), 0);
}

bool needs_escape(char byte) noexcept {
  return byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < ' ';
}

void append_escape(Output& out, char byte) {
  switch (byte) {
    case '"': return append(out, "\\\"");
    case '\\': return append(out, "\\\\");
    case '\n': return append(out, "\\n");
    case '\r': return append(out, "\\r");
    case '\t': return append(out, "\\t");
    default: break;
  }
  constexpr std::string_view kHex = "0123456789abcdef";
  const auto code = static_cast<unsigned char>(byte);
  append(out, "\\u00");
  out.push_back(kHex[code / 16]);
  out.push_back(kHex[code % 16]);
}

}  // namespace

void append_json_string(Output& out, std::string_view text) {
  out.push_back('"');
  append_json_escaped(out, text);
  out.push_back('"');
}

void append_json_escaped(Output& out, std::string_view text) {
  std::size_t written = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!needs_escape(text[at])) continue;
    append(out, text.substr(written, at - written));
    append_escape(out, text[at]);
    written = at + 1;
  }
  append(out, text.substr(written));
}

void append_number(Output& out, std::uint64_t number) {
  constexpr std::size_t kMostDigits = std::numeric_limits<std::uint64_t>::digits10 + 1;
  char* end = out.room(kMostDigits);
  out.set_end(std::to_chars(end, end + kMostDigits, number).ptr);
}

void append_numbers(Output& out, std::span<const std::uint32_t> numbers) {
  char* end = out.room(numbers.size() * kRoomForNumber);
  for (const std::uint32_t number : numbers) end = write_element(end, number);
  out.set_end(end);
}

void append_offsets(Output& out, std::span<const Offset> offsets) {
  char* end = out.room(offsets.size() * 2 * kRoomForNumber);
  for (const Offset offset : offsets) {
    *end++ = '[';
    end = write_element(write_element(end, offset.start), offset.end);
    end[-1] = ']';
    *end++ = ',';
  }
  out.set_end(end);
}

void repeat_last(Output& out, std::size_t size, std::size_t count) {
  const std::size_t total = size * count;
  constexpr std::size_t kStore = 32;
  char* begin = out.room(total - size + kStore) - size;
  if (size == 2) {
    // Masks and type ids. Doubling would take a call for each copy, which waits for the one before.
    std::uint16_t element = 0;
    std::memcpy(&element, begin, sizeof element);
    std::array<std::uint16_t, kStore / 2> copies{};
    copies.fill(element);
    for (std::size_t at = 0; at < total; at += kStore) std::memcpy(begin + at, &copies, kStore);
    return out.set_end(begin + total);
  }
  for (std::size_t filled = size; filled < total; filled *= 2) {
    std::memcpy(begin + filled, begin, std::min(filled, total - filled));
  }
  out.set_end(begin + total);
}

}  // namespace tokserve

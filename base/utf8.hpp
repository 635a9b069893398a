#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// Unless a function says otherwise, its text is valid UTF-8 and its positions lie inside it.
namespace tokserve::utf8 {

constexpr std::size_t kMaxBytes = 4;

struct Char {
  char32_t code;
  std::uint32_t size;
};

constexpr std::uint8_t byte(char c) noexcept { return static_cast<std::uint8_t>(c); }
constexpr bool is_ascii(char c) noexcept { return byte(c) < 0x80; }
constexpr bool is_continuation(char c) noexcept { return (byte(c) & 0xC0U) == 0x80; }
constexpr bool can_occur(char c) noexcept { return (byte(c) | 1U) != 0xC1 && byte(c) < 0xF5; }

constexpr std::uint32_t size_from_lead(char lead) noexcept {
  return 1U + (byte(lead) >= 0xC0 ? 1U : 0U) + (byte(lead) >= 0xE0 ? 1U : 0U) +
         (byte(lead) >= 0xF0 ? 1U : 0U);
}

// GCC would otherwise make a call for each character of a hot loop.
[[gnu::always_inline]] constexpr Char decode(const char* at) noexcept {
  const char32_t lead = byte(at[0]);
  const auto tail = [at](int i) { return static_cast<char32_t>(byte(at[i]) & 0x3FU); };
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xE0) return {(lead & 0x1FU) << 6U | tail(1), 2};
  if (lead < 0xF0) return {(lead & 0x0FU) << 12U | tail(1) << 6U | tail(2), 3};
  return {(lead & 0x07U) << 18U | tail(1) << 12U | tail(2) << 6U | tail(3), 4};
}

[[gnu::always_inline]] constexpr Char at(std::string_view text, std::size_t position) noexcept {
  return decode(&text[position]);
}

// The character that ends at `position`.
constexpr Char before(std::string_view text, std::size_t position) noexcept {
  --position;
  while (is_continuation(text[position])) --position;
  return at(text, position);
}

// Writes up to kMaxBytes and returns how many.
constexpr std::uint32_t encode(char32_t code, char* out) noexcept {
  if (code < 0x80) {
    out[0] = static_cast<char>(code);
    return 1;
  }
  const std::uint32_t size = 2U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
  for (std::uint32_t i = size - 1; i > 0; --i) {
    out[i] = static_cast<char>(0x80U | (code & 0x3FU));
    code >>= 6U;
  }
  out[0] = static_cast<char>(0xFF00U >> size | code);
  return size;
}

[[nodiscard]] std::string encode(char32_t code);
[[nodiscard]] std::u32string to_code_points(std::string_view text);
[[nodiscard]] std::size_t count(std::string_view text) noexcept;

// The rest take any bytes.
[[nodiscard]] bool is_ascii(std::string_view bytes) noexcept;
[[nodiscard]] bool is_valid(std::string_view bytes) noexcept;
// Where the last character begins if it lacks bytes, or else the end.
[[nodiscard]] std::size_t end_of_whole_characters(std::string_view bytes) noexcept;
// Puts U+FFFD in place of each maximal ill-formed sequence.
[[nodiscard]] std::string repair(std::string_view bytes);

}  // namespace tokserve::utf8

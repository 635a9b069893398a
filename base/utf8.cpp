#include "base/utf8.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace tokserve::utf8 {
namespace {

struct Prefix {
  std::size_t size;
  bool is_character;
};

// The longest start of `bytes` that a character could have, and at least one byte.
Prefix well_formed_prefix(std::string_view bytes) noexcept {
  const std::uint8_t lead = byte(bytes[0]);
  if (lead < 0xC2 || lead > 0xF4) return {1, lead < 0x80};
  // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
  std::uint8_t low = 0x80;
  std::uint8_t high = 0xBF;
  if (lead == 0xE0) low = 0xA0;
  if (lead == 0xF0) low = 0x90;
  if (lead == 0xED) high = 0x9F;
  if (lead == 0xF4) high = 0x8F;
  if (bytes.size() < 2 || byte(bytes[1]) < low || byte(bytes[1]) > high) return {1, false};
  const std::size_t wanted = size_from_lead(bytes[0]);
  std::size_t size = 2;
  while (size < wanted && size < bytes.size() && is_continuation(bytes[size])) ++size;
  return {size, size == wanted};
}

}  // namespace

std::string encode(char32_t code) {
  std::array<char, kMaxBytes> bytes{};
  return {bytes.data(), encode(code, bytes.data())};
}

std::u32string to_code_points(std::string_view text) {
  std::u32string codes;
  for (std::size_t i = 0; i < text.size(); i += size_from_lead(text[i])) codes += at(text, i).code;
  return codes;
}

std::size_t count(std::string_view text) noexcept {
  constexpr std::uint64_t kOnes = 0x0101010101010101U;
  std::size_t starts = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    starts += ((~word >> 7U | word >> 6U) & kOnes) * kOnes >> 56U;
  }
  return starts + text.size() -
         static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

bool is_ascii(std::string_view bytes) noexcept {
  std::uint64_t seen = 0;
  std::size_t i = 0;
  for (; i + sizeof seen <= bytes.size(); i += sizeof seen) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[i], sizeof word);
    seen |= word;
  }
  for (; i < bytes.size(); ++i) seen |= byte(bytes[i]);
  return (seen & 0x8080808080808080U) == 0;
}

bool is_valid(std::string_view bytes) noexcept {
  while (!bytes.empty()) {
    const Prefix prefix = well_formed_prefix(bytes);
    if (!prefix.is_character) return false;
    bytes.remove_prefix(prefix.size);
  }
  return true;
}

std::size_t end_of_whole_characters(std::string_view bytes) noexcept {
  for (std::size_t size = 1; size < kMaxBytes && size <= bytes.size(); ++size) {
    const char lead = bytes[bytes.size() - size];
    if (is_continuation(lead)) continue;
    return bytes.size() - (size_from_lead(lead) > size ? size : 0);
  }
  return bytes.size();
}

std::string repair(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const Prefix prefix = well_formed_prefix(bytes);
    text += prefix.is_character ? bytes.substr(0, prefix.size) : "\uFFFD";
    bytes.remove_prefix(prefix.size);
  }
  return text;
}

}  // namespace tokserve::utf8

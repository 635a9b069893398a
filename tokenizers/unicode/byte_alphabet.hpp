#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/utf8.hpp"

// The alphabet of byte-level models, in which each byte is spelled as one visible character.
namespace tokserve::tokenizers::byte_alphabet {

inline constexpr std::array<char32_t, 256> kLetters = [] {
  std::array<char32_t, 256> letters{};
  char32_t spare = 0x100;
  for (char32_t byte = 0; byte < letters.size(); ++byte) {
    const bool visible = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    letters[byte] = visible ? byte : spare++;
  }
  return letters;
}();

// The byte that each letter spells, or -1.
inline constexpr auto kBytes = [] {
  std::array<std::int16_t, kLetters[0xAD] + 1> bytes{};
  bytes.fill(-1);
  for (std::int16_t byte = 0; const char32_t letter : kLetters) bytes[letter] = byte++;
  return bytes;
}();

// Appends the bytes that `token` spells. Gives false, and appends nothing, if it spells none.
inline bool unspell(std::string_view token, std::string& bytes) {
  const std::size_t before = bytes.size();
  for (std::size_t i = 0; i < token.size();) {
    const utf8::Char c = utf8::at(token, i);
    if (c.code >= kBytes.size() || kBytes[c.code] < 0) {
      bytes.resize(before);
      return false;
    }
    bytes += static_cast<char>(kBytes[c.code]);
    i += c.size;
  }
  return true;
}

}  // namespace tokserve::tokenizers::byte_alphabet

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace tokserve {

inline std::uint64_t load_word(const void* bytes) noexcept {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Mixes two words by folding their 128-bit product. All of its bits are good.
inline std::uint64_t hash_words(std::uint64_t a, std::uint64_t b) noexcept {
  const auto product = __uint128_t{a ^ 0x9E3779B97F4A7C15U} * (b ^ 0xD6E8FEB86659FD93U);
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

inline std::uint64_t hash_bytes(std::string_view bytes) noexcept {
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  std::uint64_t hash = bytes.size();
  if (bytes.size() < kWord) {
    std::uint64_t word = 0;
    for (const char c : bytes) word = word << 8U | static_cast<unsigned char>(c);
    return hash_words(word, hash);
  }
  for (std::size_t i = 0; i + kWord < bytes.size(); i += kWord) {
    hash = hash_words(load_word(&bytes[i]), hash);
  }
  return hash_words(load_word(&bytes[bytes.size() - kWord]), hash);
}

}  // namespace tokserve

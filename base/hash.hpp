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

// Up to 8 bytes, in loads that overlap, as a loop over them would be mispredicted.
inline std::uint64_t load_short(std::string_view bytes) noexcept {
  const std::size_t size = bytes.size();
  if (size >= 4) {
    std::uint32_t head = 0;
    std::uint32_t tail = 0;
    std::memcpy(&head, bytes.data(), 4);
    std::memcpy(&tail, &bytes[size - 4], 4);
    return std::uint64_t{head} << 32U | tail;
  }
  const auto at = [bytes](std::size_t i) -> std::uint64_t {
    return static_cast<unsigned char>(bytes[i]);
  };
  return size == 0 ? 0 : at(0) << 16U | at(size / 2) << 8U | at(size - 1);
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
    return hash_words(load_short(bytes), hash);
  }
  for (std::size_t i = 0; i + kWord < bytes.size(); i += kWord) {
    hash = hash_words(load_word(&bytes[i]), hash);
  }
  return hash_words(load_word(&bytes[bytes.size() - kWord]), hash);
}

}  // namespace tokserve

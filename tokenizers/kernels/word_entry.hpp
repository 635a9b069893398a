#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "tokenizers/text/token_id.hpp"

namespace tokserve::tokenizers {

// What the cache knows of a word, in 16 bytes: up to four values of 29 bits, or where more lie.
class WordEntry {
 public:
  static constexpr std::size_t kInlineValues = 4;
  static constexpr unsigned kValueBits = 29;
  static constexpr std::size_t kFewValues = 16;
  static constexpr std::size_t kSpilledPadding = 32;  // So many can be read past spilled values.
  using Inline = std::array<std::uint32_t, kInlineValues>;
  using Four [[gnu::vector_size(sizeof(Inline))]] = std::uint32_t;

  WordEntry() = default;

  [[nodiscard]] static WordEntry of(const Inline& values, std::size_t count) noexcept {
    return WordEntry({values[0], values[1], values[2], values[3] | tag(count)});
  }
  [[nodiscard]] static WordEntry spilled(std::span<const std::uint32_t> values) noexcept {
    WordEntry entry({0, 0, static_cast<std::uint32_t>(values.size()), tag(kSpilled)});
    const std::uint32_t* const data = values.data();
    std::memcpy(entry.values_.data(), static_cast<const void*>(&data), sizeof data);
    return entry;
  }
  // For a word that the cache cannot hold.
  [[nodiscard]] static WordEntry unknown() noexcept { return WordEntry({0, 0, 0, tag(kUnknown)}); }
  // The same, to be kept in the cache under a long key. It has spilled no values.
  [[nodiscard]] static WordEntry unknown(std::span<const std::uint32_t> none) noexcept {
    WordEntry entry = spilled(none);
    entry.values_[3] = tag(kUnknown);
    return entry;
  }

  [[nodiscard]] bool is_inline() const noexcept { return inline_count() <= kInlineValues; }
  [[nodiscard]] bool is_spilled() const noexcept { return inline_count() == kSpilled; }
  [[nodiscard]] bool is_unknown() const noexcept { return inline_count() == kUnknown; }
  [[nodiscard]] bool has_few_spilled() const noexcept {
    return is_spilled() && values_[2] <= kFewValues;
  }

  [[nodiscard]] std::size_t inline_count() const noexcept { return values_[3] >> kValueBits; }
  // Those past the count mean nothing, and the last has the count in its top bits.
  [[nodiscard]] Four inline_values() const noexcept { return std::bit_cast<Four>(values_); }
  [[nodiscard]] std::span<const std::uint32_t> spilled_values() const noexcept {
    const std::uint32_t* data = nullptr;
    std::memcpy(static_cast<void*>(&data), values_.data(), sizeof data);
    return {data, values_[2]};
  }

 private:
  static constexpr std::size_t kSpilled = 6;
  static constexpr std::size_t kUnknown = 7;

  explicit WordEntry(const Inline& values) noexcept : values_(values) {}
  static std::uint32_t tag(std::size_t kind) noexcept {
    return static_cast<std::uint32_t>(kind) << kValueBits;
  }

  Inline values_;
};

// A token of a word, with the first and last byte that it stands for. The word stages may split
// the word into several, which `word` counts.
struct PlacedToken {
  TokenId id;
  std::uint32_t first_byte;
  std::uint32_t last_byte;
  std::uint32_t word;

  // Inline it is one value, which leaves no room for `word`.
  static constexpr unsigned kFirstByteShift = 21;
  static constexpr unsigned kLastByteShift = 25;
  static constexpr std::uint32_t kInlineByteMask = 0xF;
  [[nodiscard]] std::uint32_t inline_value() const noexcept {
    return id | first_byte << kFirstByteShift | last_byte << kLastByteShift;
  }

  // Spilled it is two: its id, and this.
  [[nodiscard]] std::uint32_t place() const noexcept {
    return first_byte | last_byte << 8U | word << 16U;
  }
  [[nodiscard]] static PlacedToken of(TokenId id, std::uint32_t place) noexcept {
    return {id, place & 0xFFU, place >> 8U & 0xFFU, place >> 16U};
  }
};

}  // namespace tokserve::tokenizers

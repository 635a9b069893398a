#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/utf8.hpp"
#include "tokenizers/models/vocabulary.hpp"

namespace tokserve::tokenizers {

// The tokens <0x00> to <0xFF> that a model falls back on. Any of them may be missing.
class ByteTokens {
 public:
  ByteTokens() = default;  // To be read into.
  ByteTokens(const Vocabulary& vocabulary, bool falls_back) {
    for (std::size_t byte = 0; byte < ids_.size(); ++byte) {
      const std::string token{'<', '0', 'x', kDigits[byte / 16], kDigits[byte % 16], '>'};
      ids_[byte] = falls_back ? vocabulary.find(token).value_or(kNoToken) : kNoToken;
    }
  }

  // The byte that a token stands for, if it is spelled just so.
  [[nodiscard]] static std::optional<char> byte_of(std::string_view token) noexcept {
    if (token.size() != 6 || !token.starts_with("<0x") || !token.ends_with('>'))
      return std::nullopt;
    const std::size_t high = kDigits.find(token[3]);
    const std::size_t low = kDigits.find(token[4]);
    if (std::max(high, low) >= kDigits.size()) return std::nullopt;
    return static_cast<char>(16 * high + low);
  }

  [[nodiscard]] TokenId operator[](char byte) const noexcept { return ids_[utf8::byte(byte)]; }
  [[nodiscard]] bool cover(std::string_view bytes) const noexcept {
    return std::ranges::all_of(bytes, [this](char byte) { return (*this)[byte] != kNoToken; });
  }
  [[nodiscard]] const std::array<TokenId, 256>& ids() const noexcept { return ids_; }

 private:
  static constexpr std::string_view kDigits = "0123456789ABCDEF";

  std::array<TokenId, 256> ids_{};
};

}  // namespace tokserve::tokenizers

#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/utf8.hpp"
#include "tokenizers/models/live_merges.hpp"
#include "tokenizers/unicode/code_point_map.hpp"

namespace tokserve::tokenizers {

// Lets byte-level BPE start from a character's token instead of its bytes, which saves most of the
// merges in CJK and half of those in Cyrillic.
//
// While a character is unfinished, one of its own merges is waiting, and only merges of lower rank
// can come first. So the result is the same if none of those takes a piece of it, or its token.
// That is worked out for each character, and for each byte that may stand beside it.
class WholeCharacters {
 public:
  WholeCharacters() = default;  // To be read into.
  WholeCharacters(const Vocabulary& vocabulary, const LiveMerges& merges,
                  std::span<const TokenId, 256> byte_symbols);

  // The symbol for word[begin, end), which is `code`; or kNoToken if it must start as bytes.
  [[nodiscard]] TokenId symbol(char32_t code, std::string_view word, std::size_t begin,
                               std::size_t end) const noexcept {
    const Character character = characters_[code];
    const std::size_t before = begin > 0 ? utf8::byte(word[begin - 1]) : kNoByte;
    const std::size_t after = end < word.size() ? utf8::byte(word[end]) : kNoByte;
    const bool is_unsafe =
        byte_sets_[character.unsafe_before][before] || byte_sets_[character.unsafe_after][after];
    return is_unsafe ? kNoToken : character.symbol;
  }

  static void tables(auto& self, auto& archive) { archive(self.characters_, self.byte_sets_); }

 private:
  using Bytes = std::bitset<256>;
  static constexpr std::size_t kNoByte = 0xFF;  // UTF-8 never has it.

  struct Character {
    TokenId symbol = kNoToken;
    std::uint16_t unsafe_before = 0;  // In byte_sets_.
    std::uint16_t unsafe_after = 0;
  };
  class Prover;

  CodePointMap<Character> characters_;
  std::vector<Bytes> byte_sets_;
};

}  // namespace tokserve::tokenizers

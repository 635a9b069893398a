#pragma once

#include <bitset>
#include <cstdint>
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
  using Bytes = std::bitset<256>;

  // The bytes that make a character unsafe if they stand beside it.
  struct Neighbours {
    Bytes before;
    Bytes after;
  };
  // In 32 bits, since the table of them does not stay in the processor's cache.
  static constexpr unsigned kNeighbourBits = 11;
  struct Character {
    TokenId symbol : 32 - kNeighbourBits = kNoToken;
    std::uint32_t unsafe : kNeighbourBits = 0;  // In neighbours_.
  };

 public:
  // What lookups read, by value, so that a loop can hold it in registers.
  struct View {
    CodePointMap<Character>::View characters;
    const Neighbours* neighbours;

    // The symbol for word[begin, end), which is `code`; or kNoToken if it must start as bytes.
    [[nodiscard]] TokenId symbol(char32_t code, std::string_view word, std::size_t begin,
                                 std::size_t end) const noexcept {
      constexpr std::size_t kNoByte = 0xFF;  // UTF-8 never has it.
      const Character character = characters[code];
      const std::size_t before = begin > 0 ? utf8::byte(word[begin - 1]) : kNoByte;
      const std::size_t after = end < word.size() ? utf8::byte(word[end]) : kNoByte;
      const Neighbours& unsafe = neighbours[character.unsafe];
      return unsafe.before[before] || unsafe.after[after] ? kNoToken : TokenId{character.symbol};
    }
  };

  WholeCharacters() = default;  // To be read into.
  WholeCharacters(const Vocabulary& vocabulary, const LiveMerges& merges,
                  TokenId first_byte_symbol);

  [[nodiscard]] View view() const noexcept { return {characters_.view(), neighbours_.data()}; }

  static void tables(auto& self, auto& archive) { archive(self.characters_, self.neighbours_); }

 private:
  class Prover;

  CodePointMap<Character> characters_;
  std::vector<Neighbours> neighbours_;
};

}  // namespace tokserve::tokenizers

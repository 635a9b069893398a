#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "base/trie.hpp"

namespace tokserve::tokenizers {

// SentencePiece's user-defined symbols, which it looks for before it does anything else.
class Symbols {
 public:
  Symbols() = default;  // To be read into.
  explicit Symbols(std::vector<Trie::Entry> symbols) : trie_(std::move(symbols)) {}

  // The longest that `text` starts with. Its size is 0 if there is none.
  [[nodiscard]] Trie::Match match(std::string_view text) const noexcept {
    constexpr std::size_t kMostMatches = 64;  // SentencePiece looks at no more.
    Trie::Match longest;
    std::size_t matches = 0;
    trie_.for_each_prefix(text, [&](Trie::Match found) {
      if (++matches <= kMostMatches) longest = found;
    });
    return longest;
  }

  static void tables(auto& self, auto& archive) { archive(self.trie_); }

 private:
  Trie trie_;
};

}  // namespace tokserve::tokenizers

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tokserve::tokenizers {

// SentencePiece's precompiled character map: a double-array trie, then the replacements.
class Charsmap {
 public:
  struct Match {
    std::size_t size = 0;  // Of the key, or 0 if there is none.
    std::string_view replacement;
  };
  // Where the keys can stand in a text.
  struct Outline {
    std::vector<std::string> single_keys;  // Those of one character.
    // Of the longer keys: each character past their first, and their replacements in the map.
    std::set<std::string> later_characters;
    std::vector<std::string_view> long_replacements;
    bool is_complete = true;  // It is given up where it would take too long.
  };

  // Throws LoadError.
  explicit Charsmap(std::string_view blob);

  // The replacement for the shortest key that `text` starts with.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view text) const noexcept;
  // The longest key that `text` starts with.
  [[nodiscard]] Match longest(std::string_view text) const noexcept;

  [[nodiscard]] Outline outline() const;

 private:
  std::vector<std::uint32_t> units_;
  std::string replacements_;  // Each ends in a NUL.
};

}  // namespace tokserve::tokenizers

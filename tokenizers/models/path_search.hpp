#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tokenizers/models/lattice.hpp"
#include "tokenizers/models/piece_trie.hpp"

namespace tokserve::tokenizers {

// What is left of a Metaspace once the text is split before each space and marker.
struct WordMarking {
  char32_t marker;   // A space is read as this.
  bool adds_marker;  // To a word that starts with neither.
};

// Finds the best paths of Unigram through many words at once, and leaves them in a Lattice. Only a
// strictly better score replaces a path, so of equals the earliest start wins.
class PathSearch {
 public:
  static constexpr std::size_t kLongestPiece = 64;  // Characters. It bounds a window's steps.

  [[nodiscard]] static bool has_short_pieces(const Vocabulary& pieces);

  PathSearch() = default;  // To be read into.
  PathSearch(PieceTrie trie, std::optional<WordMarking> marking);

  void find(std::span<const std::string_view> words, Lattice& lattice) const;
  // The same, and it fills Lattice::runners_up and Lattice::reaches.
  void find_with_margins(std::span<const std::string_view> words, Lattice& lattice) const;
  // For one word, in the arithmetic of RunningScore. Returns the sum after it.
  [[nodiscard]] float find_from(float score, std::string_view word, Lattice& lattice) const;

  [[nodiscard]] TokenId id(Lattice::Arc arc) const noexcept { return trie_.id(arc.node); }

  static void tables(auto& self, auto& archive) { archive(self.trie_, self.added_marker_); }

 private:
  // Returns the place of the last separator.
  std::size_t lay_out(std::span<const std::string_view> words, Lattice& lattice) const;
  // Returns the place after its separator.
  std::uint32_t add_word(std::string_view word, std::uint32_t first, Lattice& lattice) const;

  PieceTrie trie_;
  std::optional<PieceTrie::Node> added_marker_;
};

}  // namespace tokserve::tokenizers

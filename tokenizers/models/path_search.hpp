#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/utf8.hpp"
#include "tokenizers/models/lattice.hpp"
#include "tokenizers/models/piece_trie.hpp"
#include "tokenizers/text/aligned_text.hpp"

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

  // For one long word, in 4 bytes for each character. With a `score`, the sums are as in
  // find_from(), and that becomes the sum after it. Calls visit(id, bytes) from the last piece on.
  template <typename Visit>
  void for_each_piece_backward(std::string_view word, float* score, Lattice& lattice,
                               Visit visit) const {
    find_by_stretches(word, score, lattice);
    std::size_t begin = word.size();
    for (std::size_t place = lattice.last_pieces.size(); place > 0;) {
      const std::uint32_t piece = lattice.last_pieces[place - 1];
      const std::size_t end = begin;
      // An added marker has a place and no bytes.
      for (std::uint32_t size = piece & 0xFFU; size > 0; --size, --place) {
        if (begin > 0) begin -= utf8::before(word, begin).size;
      }
      visit(TokenId{piece >> 8U}, Span::of(begin, end));
    }
  }

  [[nodiscard]] TokenId id(Lattice::Arc arc) const noexcept { return trie_.id(arc.node); }

  static void tables(auto& self, auto& archive) { archive(self.trie_, self.added_marker_); }

 private:
  void find_by_stretches(std::string_view word, float* score, Lattice& lattice) const;
  [[nodiscard]] std::optional<PieceTrie::Node> marker_before(std::string_view word) const noexcept;
  // Returns the place of the last separator.
  std::size_t lay_out(std::span<const std::string_view> words, Lattice& lattice) const;
  // Returns the place after its separator.
  std::uint32_t add_word(std::string_view word, std::uint32_t first, Lattice& lattice) const;

  PieceTrie trie_;
  std::optional<PieceTrie::Node> added_marker_;
};

}  // namespace tokserve::tokenizers

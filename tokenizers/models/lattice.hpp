#pragma once

#include <cstddef>
#include <cstdint>

#include "base/buffer.hpp"

namespace tokserve::tokenizers {

// The scratch of a Unigram model that searches many words at once. Their characters stand in one
// row of places, with a separator after each word.
struct Lattice {
  // A piece's prefix that starts at a place of the window, and the cell that would continue it.
  struct Step {
    std::uint32_t start;
    std::uint32_t node;
    std::uint32_t next;
  };
  struct Arc {
    std::uint32_t node;
    std::uint16_t start;  // In the window.
    std::uint16_t end;
  };
  struct ScoredArc {
    double score;
    Arc arc;
  };

  // For each place:
  Buffer<std::uint32_t> symbols;
  Buffer<std::uint32_t> bytes;  // Where it is in its word.
  Buffer<double> best_scores;
  Buffer<Arc> last_arcs;          // Of the best path to it.
  Buffer<double> runners_up;      // The best score of the paths to it that end in another arc.
  Buffer<std::uint16_t> reaches;  // No arc from it is longer.

  // For each place of a long word, of which the above hold only a stretch: the last piece of the
  // best path to it, as its id above its size in places.
  Buffer<std::uint32_t> last_pieces;

  Buffer<std::uint32_t> separators;  // For each word, the place of its own.
  Buffer<Step> steps;
  Buffer<ScoredArc> arcs;

  [[nodiscard]] std::size_t first_place_of(std::size_t word) const noexcept {
    return word > 0 ? separators[word - 1] + 1 : 0;
  }
  // Where the last arc of the best path to a place starts.
  [[nodiscard]] std::size_t begin_of(std::size_t place) const noexcept {
    return place + last_arcs[place].start - last_arcs[place].end;
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    const auto sum = [](const auto&... all) { return (all.allocated_bytes() + ...); };
    return sum(symbols, bytes, best_scores, last_arcs, runners_up, reaches, last_pieces, separators,
               steps, arcs);
  }
};

}  // namespace tokserve::tokenizers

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
  Buffer<Arc> last_arcs;  // Of the best path to it.

  Buffer<std::uint32_t> separators;  // For each word, the place of its own.
  Buffer<Step> steps;
  Buffer<ScoredArc> arcs;

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    const auto sum = [](const auto&... all) { return (all.allocated_bytes() + ...); };
    return sum(symbols, bytes, best_scores, last_arcs, separators, steps, arcs);
  }
};

}  // namespace tokserve::tokenizers

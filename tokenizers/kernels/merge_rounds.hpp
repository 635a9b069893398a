// The words that MergeLanes has laid out, as kernels fill and merge them.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tokenizers/support/pair_ranks.hpp"
#include "tokenizers/text/token_id.hpp"

namespace tokserve::tokenizers {

// A lane is a linked list of symbols, at the places from 1 on, between two that are no tokens.
struct LaneSymbol {
  TokenId id;
  std::uint8_t previous;
  std::uint8_t next;
  std::uint16_t begin;  // In bytes of the word.
};

struct Lane {
  static constexpr std::size_t kRow = 16;  // Lanes are whole rows long.
  static constexpr std::uint32_t kNoPair = PairRanks::kNoRank << 8U;

  [[nodiscard]] static Lane of(std::size_t start, std::size_t symbols) noexcept {
    return {static_cast<std::uint32_t>(start + (symbols + 1) / kRow), kNoPair};
  }
  [[nodiscard]] std::uint32_t start() const noexcept { return rows / kRow * kRow; }
  [[nodiscard]] std::uint32_t last_row() const noexcept { return start() + rows % kRow * kRow; }

  std::uint32_t rows;  // Where the first starts, plus how many more there are.
  std::uint32_t best_pair;
};

// Pairs whose ranks are still to be looked up. Vector code may use a row more than there are.
struct PairQueue {
  // Writes a pair, which stays only if it `is_wanted`: that spares a branch.
  void add(TokenId left, TokenId right, std::uint32_t start, std::uint32_t place,
           bool is_wanted) noexcept {
    keys[size] = PairRanks::key_of(left, right);
    targets[size] = (start + place) << 8U | place;
    size += is_wanted ? 1 : 0;
  }

  std::uint64_t* keys;
  std::uint32_t* targets;  // Where the left symbol is among all, above its place in its lane.
  std::size_t size;
};

// What byte-level BPE starts from.
struct ByteSymbols {
  TokenId first;  // That of byte 0, which the others follow.
  // By a pair of bytes, the first in the low bits: their rank, as it stands in `pairs`.
  const std::uint32_t* pair_ranks;
};

struct MergeRounds {
  // Each round finds the best pair of every lane, drops the lanes that have none, and merges the
  // others' pairs. A kernel's `Set` has least_of(first row, last row) and rank_pairs().
  template <typename Set>
  void run() noexcept {
    do {
      Set::rank_pairs(ranks, queue, pairs);
      find_best_pairs<Set>();
      merge_best_pairs();
    } while (!lanes.empty());
  }

  PairRanks::View ranks;
  std::uint32_t rising_below;  // No merge of a symbol below this outranks the one that makes it.
  LaneSymbol* symbols;
  std::uint32_t* pairs;  // For each symbol, its rank with the next, above its place.
  std::span<Lane> lanes;
  PairQueue
      queue;  // It has room for a pair to each symbol. Of two for one target, the later holds.

 private:
  template <typename Set>
  void find_best_pairs() noexcept {
    const std::uint32_t* const all = pairs;
    Lane* kept = lanes.data();
    for (const Lane& lane : lanes) {
      const std::uint32_t best = Set::least_of(all + lane.start(), all + lane.last_row());
      kept->rows = lane.rows;
      kept->best_pair = best;
      kept += best < Lane::kNoPair ? 1 : 0;
    }
    lanes = {lanes.data(), kept};
  }

  // Merges the pair at a place of a lane, and returns the place of the symbol after it.
  static std::uint8_t merge_at(LaneSymbol* word, std::uint32_t* word_pairs, std::uint32_t start,
                               std::uint32_t pair, PairQueue& changed) noexcept {
    const auto place = static_cast<std::uint8_t>(pair);
    const TokenId merged = pair >> 8U;
    const std::uint8_t previous = word[place].previous;
    const std::uint8_t taken_in = word[place].next;
    const std::uint8_t next = word[taken_in].next;
    word[place].id = merged;
    word[place].next = next;
    word[next].previous = place;
    word_pairs[place] = word_pairs[taken_in] = Lane::kNoPair;

    const TokenId right = word[next].id;
    changed.add(word[previous].id, merged, start, previous, previous != 0);
    changed.add(merged, right, start, place, right != kNoToken);
    return next;
  }

  void merge_best_pairs() noexcept {
    LaneSymbol* const all_symbols = symbols;
    std::uint32_t* const all_pairs = pairs;
    PairQueue changed{queue.keys, queue.targets, 0};
    for (const Lane& lane : lanes) {
      const std::uint32_t start = lane.start();
      LaneSymbol* const word = all_symbols + start;
      std::uint32_t* const word_pairs = all_pairs + start;
      const std::uint32_t rank = lane.best_pair >> 8U;
      std::uint8_t place = merge_at(word, word_pairs, start, lane.best_pair, changed);
      // A run, as in a rule or an indent, would keep the rounds going for its lane alone. If no
      // new pair can outrank this one, its other places are the lane's next merges.
      if (word_pairs[place] >> 8U != rank || rank >= rising_below) [[likely]]
        continue;
      while (word[place].id != kNoToken) {
        const std::uint32_t pair = word_pairs[place];
        place = pair >> 8U == rank ? merge_at(word, word_pairs, start, pair, changed)
                                   : word[place].next;
      }
    }
    queue.size = changed.size;
  }
};

}  // namespace tokserve::tokenizers

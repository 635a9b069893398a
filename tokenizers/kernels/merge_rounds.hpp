#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tokenizers/support/pair_ranks.hpp"
#include "tokenizers/text/token_id.hpp"

namespace tokserve::tokenizers {

// The words that MergeLanes has laid out, while they are merged. In each round a kernel finds the
// best pair of every lane, drops the lanes that have none, and calls merge_best_pairs().
struct MergeRounds {
  static constexpr std::size_t kRow = 16;  // Lanes are whole rows long.
  static constexpr std::uint32_t kNoPair = PairRanks::kNoRank << 8U;

  // A lane is a linked list of symbols, at the places from 1 on, between two that are no tokens.
  struct Symbol {
    TokenId id;
    std::uint8_t previous;
    std::uint8_t next;
    std::uint16_t begin;  // In bytes of the word.
  };
  struct Lane {
    std::uint32_t start;
    std::uint32_t end;
    std::uint32_t best_pair;
  };
  struct Lookup {
    PairRanks::Probe probe;
    std::uint32_t at;
    std::uint32_t place;
  };

  static void finish(std::span<const Lookup> begun, std::uint32_t* out) noexcept {
    for (const Lookup& lookup : begun) out[lookup.at] = lookup.probe.rank() << 8U | lookup.place;
  }

  [[gnu::always_inline]] void merge_best_pairs() noexcept {
    const PairRanks::View view = ranks;
    Lookup* lookup = lookups;
    for (const Lane lane : lanes) {
      Symbol* const word = symbols + lane.start;
      const auto place = static_cast<std::uint8_t>(lane.best_pair);
      const TokenId merged = lane.best_pair >> 8U;
      const std::uint8_t previous = word[place].previous;
      const std::uint8_t taken_in = word[place].next;
      const std::uint8_t next = word[taken_in].next;
      word[place].id = merged;
      word[place].next = next;
      word[next].previous = place;
      pairs[lane.start + taken_in] = kNoPair;

      lookup[0] = {view.probe(word[previous].id, merged), lane.start + previous, previous};
      lookup[1] = {view.probe(merged, word[next].id), lane.start + place, place};
      __builtin_prefetch(lookup[0].probe.slot);
      __builtin_prefetch(lookup[1].probe.slot);
      lookup += 2;
    }
    finish({lookups, lookup}, pairs);
  }

  PairRanks::View ranks;
  Symbol* symbols;
  std::uint32_t* pairs;  // For each symbol, its rank with the next, above its place.
  std::span<Lane> lanes;
  Lookup* lookups;  // Room for two to each lane.
};

}  // namespace tokserve::tokenizers

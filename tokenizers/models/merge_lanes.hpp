#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "base/buffer.hpp"
#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/kernels/merge_rounds.hpp"
#include "tokenizers/models/vocabulary.hpp"

namespace tokserve::tokenizers {

// Runs BPE on many words at once, each in a lane of its own, one merge of every word per round.
//
// Within a word each merge must wait for the lookups of the one before, and those wait for memory.
// Across words nothing waits, and no branch depends on the text. merge_word() is its plain twin.
// Each merge must have its rank as its result, as those of LiveMerges do.
class MergeLanes {
 public:
  static constexpr std::size_t kLongestWord = 254;  // In symbols: their places fit in a byte.

  using Symbol = MergeRounds::Symbol;

  // Fills a lane, between open() and close().
  class Filler {
   public:
    void add(TokenId id, std::size_t begin) noexcept {
      ++size_;
      symbols_[size_] = {id, static_cast<std::uint8_t>(size_ - 1),
                         static_cast<std::uint8_t>(size_ + 1), static_cast<std::uint16_t>(begin)};
    }
    void add(TokenId id, std::size_t begin, std::uint32_t rank_with_previous) noexcept {
      pairs_[size_] = rank_with_previous << 8U | size_;
      add(id, begin);
    }

   private:
    friend class MergeLanes;
    Filler(Symbol* symbols, std::uint32_t* pairs) noexcept : symbols_(symbols), pairs_(pairs) {}

    Symbol* symbols_;
    std::uint32_t* pairs_;
    std::uint32_t size_ = 0;
  };

  void clear() noexcept;
  [[nodiscard]] Filler open(std::size_t most_symbols);
  void close(const Filler& filler, std::size_t word_bytes);
  // For symbols that were added without their ranks.
  void rank_and_close(const Filler& filler, std::size_t word_bytes, const PairRanks& ranks);

  void merge(const PairRanks& ranks, Kernel kernel);

  [[nodiscard]] std::size_t words() const noexcept { return starts_.size(); }
  [[nodiscard]] std::size_t most_tokens() const noexcept { return symbols_.size(); }
  // Calls visit(id, begin, end) for each token of the word that was added as the `word`th.
  template <typename Visit>
  void for_each_token(std::size_t word, Visit visit) const {
    const Symbol* const symbols = &symbols_[starts_[word]];
    for (const Symbol* symbol = symbols + 1; symbol->id != kNoToken;) {
      const Symbol* const next = symbols + symbol->next;
      visit(symbol->id, symbol->begin, next->begin);
      symbol = next;
    }
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  static constexpr std::size_t kRow = MergeRounds::kRow;
  static constexpr std::uint32_t kNoPair = MergeRounds::kNoPair;

  using Lane = MergeRounds::Lane;
  using Lookup = MergeRounds::Lookup;

  [[nodiscard]] static std::size_t lane_size(std::size_t symbols) noexcept {
    return (symbols + 2 + kRow - 1) / kRow * kRow;
  }

  Buffer<Symbol> symbols_;
  Buffer<std::uint32_t> pairs_;
  Buffer<std::uint32_t> starts_;
  // Apart, so that the loop over a lane's rows is easy to predict.
  Buffer<Lane> short_lanes_;
  Buffer<Lane> long_lanes_;
  Buffer<Lookup> lookups_;
};

inline MergeLanes::Filler MergeLanes::open(std::size_t most_symbols) {
  const std::size_t size = lane_size(most_symbols);
  const Filler filler(symbols_.room(size), pairs_.room(size));
  for (std::size_t row = 0; row < size; row += kRow)
    std::fill_n(filler.pairs_ + row, kRow, kNoPair);
  filler.symbols_[0].id = kNoToken;
  return filler;
}

inline void MergeLanes::close(const Filler& filler, std::size_t word_bytes) {
  filler.pairs_[0] = kNoPair;
  filler.symbols_[filler.size_ + 1] = {kNoToken, 0, 0, static_cast<std::uint16_t>(word_bytes)};
  const auto start = static_cast<std::uint32_t>(symbols_.size());
  const auto size = static_cast<std::uint32_t>(lane_size(filler.size_));
  symbols_.set_end(filler.symbols_ + size);
  pairs_.set_end(filler.pairs_ + size);
  starts_.push_back(start);
  (size == kRow ? short_lanes_ : long_lanes_).push_back({start, start + size, kNoPair});
}

}  // namespace tokserve::tokenizers

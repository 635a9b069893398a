#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.hpp"
#include "tokenizers/kernels/merge_rounds.hpp"
#include "tokenizers/kernels/table.hpp"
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

  // Gives each word a lane, with room for a symbol to each byte. All must then be filled, in any
  // order, and the words must last until that is done.
  void start(std::span<const std::string_view> words);

  // Calls add_symbols(add), which calls add(symbol, begin) for each in turn.
  template <typename AddSymbols>
  void fill(std::size_t word, AddSymbols add_symbols);
  // The word is padded as a TextView is.
  void fill_with_bytes(std::size_t word, ByteSymbols bytes, Kernel kernel) noexcept {
    const std::uint32_t start = starts_[word];
    kernel->fill_byte_lane(bytes, words_[word], &symbols_[start], &pairs_[start]);
    lanes_[word] = Lane::of(start, words_[word].size());
  }

  void merge(const PairRanks& ranks, std::uint32_t rising_below, Kernel kernel);

  [[nodiscard]] std::size_t words() const noexcept { return starts_.size(); }
  [[nodiscard]] std::size_t most_tokens() const noexcept { return symbols_.size(); }
  // Calls visit(id, begin, end) for each token of a word.
  template <typename Visit>
  void for_each_token(std::size_t word, Visit visit) const {
    const LaneSymbol* const symbols = &symbols_[starts_[word]];
    for (const LaneSymbol* symbol = symbols + 1; symbol->id != kNoToken;) {
      const LaneSymbol* const next = symbols + symbol->next;
      visit(symbol->id, symbol->begin, next->begin);
      symbol = next;
    }
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  std::span<const std::string_view> words_;
  Buffer<LaneSymbol> symbols_;
  Buffer<std::uint32_t> pairs_;
  Buffer<std::uint32_t> starts_;
  Buffer<Lane> lanes_;
  Buffer<std::uint64_t> queued_keys_;
  Buffer<std::uint32_t> queued_targets_;
  std::size_t queued_ = 0;
};

template <typename AddSymbols>
void MergeLanes::fill(std::size_t word, AddSymbols add_symbols) {
  const std::uint32_t start = starts_[word];
  LaneSymbol* const symbols = &symbols_[start];
  PairQueue queue{queued_keys_.data(), queued_targets_.data(), queued_};
  std::uint32_t size = 0;
  TokenId latest = symbols[0].id = kNoToken;
  add_symbols([&](TokenId id, std::size_t begin) {
    queue.add(latest, id, start, size, size != 0);
    ++size;
    symbols[size] = {id, static_cast<std::uint8_t>(size - 1), static_cast<std::uint8_t>(size + 1),
                     static_cast<std::uint16_t>(begin)};
    latest = id;
  });
  symbols[size + 1] = {kNoToken, 0, 0, static_cast<std::uint16_t>(words_[word].size())};
  // Those of the pairs are written when they are ranked.
  const Lane lane = lanes_[word] = Lane::of(start, size);
  pairs_[start] = Lane::kNoPair;
  std::fill_n(&pairs_[lane.last_row()], Lane::kRow, Lane::kNoPair);
  pairs_[start + size] = Lane::kNoPair;
  queued_ = queue.size;
}

}  // namespace tokserve::tokenizers

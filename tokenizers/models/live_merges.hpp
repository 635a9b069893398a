#pragma once

#include <span>
#include <vector>

#include "tokenizers/models/find_live_merges.hpp"
#include "tokenizers/models/model.hpp"
#include "tokenizers/support/pair_ranks.hpp"

namespace tokserve::tokenizers {

// The merges of a model, in as little memory as they can take, since BPE waits mostly for memory.
//
// A file may list many merges for one token. But no merge crosses the ends of a token before it is
// made, so it is made in any text as it is on its own, and only one of them ever happens. With one
// merge for each token, the tokens can be renumbered as "symbols" so that a merge's rank is its
// result.
class LiveMerges {
 public:
  explicit LiveMerges(Kernel kernel) : kernel_(kernel) {}  // To be read into.
  // A token that merges must stand for one text alone. The tokens of `in_a_row`, which no merge
  // makes, get the symbols from ranks().size() on; a kNoToken among them leaves one out.
  LiveMerges(const Vocabulary& vocabulary, std::span<const Merge> list, Kernel kernel,
             const SplitToken& split, std::span<const TokenId> in_a_row = {});

  // Whether merging the token's own text gives it. False for those that merging starts from.
  [[nodiscard]] bool makes(TokenId id) const noexcept { return symbols_[id] < ranks_.size(); }
  [[nodiscard]] std::size_t symbol_limit() const noexcept { return ids_.size(); }
  [[nodiscard]] TokenId symbol_of(TokenId id) const noexcept { return symbols_[id]; }
  [[nodiscard]] TokenId id_of(TokenId symbol) const noexcept { return ids_[symbol]; }
  [[nodiscard]] const PairRanks& ranks() const noexcept { return ranks_; }  // Of symbols.

  [[nodiscard]] Kernel kernel() const noexcept { return kernel_; }

  // As merge_word(), from ids to ids.
  void merge(Buffer<WordToken>& tokens, ModelScratch& scratch) const;
  // As merge_in_windows(), from symbols to ids.
  [[nodiscard]] bool merge(Buffer<TokenId>& symbols, std::size_t first,
                           ModelScratch& scratch) const;
  // Merges the symbols in the lanes, and gives the batch their ids.
  void merge(MergeLanes& lanes, WordBatch& batch) const;

  static void tables(auto& self, auto& archive) {
    archive(self.symbols_, self.ids_, self.rising_below_, self.ranks_);
  }

 private:
  [[nodiscard]] std::vector<Merge> renumber(std::vector<Merge> live, TokenId id_limit,
                                            std::span<const TokenId> in_a_row);

  std::vector<TokenId> symbols_;
  std::vector<TokenId> ids_;
  std::uint32_t rising_below_ = 0;  // As in MergeRounds.
  PairRanks ranks_;
  Kernel kernel_;
};

}  // namespace tokserve::tokenizers

#include "tokenizers/models/whole_characters.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>

#include "tokenizers/unicode/byte_alphabet.hpp"

namespace tokserve::tokenizers {

class WholeCharacters::Prover {
 public:
  struct Proof {
    TokenId symbol = kNoToken;
    Neighbours unsafe;
  };

  Prover(const Vocabulary& vocabulary, const LiveMerges& merges)
      : ranks_(merges.ranks().view()), first_use_(merges.symbol_limit(), PairRanks::kNoRank) {
    std::vector<Ends> ends(merges.symbol_limit());
    std::string bytes;
    vocabulary.for_each([&](std::string_view token, TokenId id) {
      bytes.clear();
      if (!byte_alphabet::unspell(token, bytes) || bytes.empty()) return;
      const std::size_t size = bytes.size();
      const bool is_tail = utf8::is_continuation(bytes[0]);
      const std::size_t whole_size = is_tail ? utf8::kMaxBytes : utf8::size_from_lead(bytes[0]);
      ends[merges.symbol_of(id)] = {utf8::byte(bytes[0]), utf8::byte(bytes[size - 1]),
                                    !is_tail && size < whole_size, is_tail && size < whole_size};
      if (size == whole_size && utf8::is_valid(bytes)) characters_.push_back(bytes);
    });
    merges.ranks().for_each([&](TokenId left, TokenId right, std::uint32_t rank) {
      for (const TokenId part : {left, right}) first_use_[part] = std::min(first_use_[part], rank);
      if (ends[right].is_head) takers_of_heads_[right].push_back({ends[left].last, rank});
      if (ends[left].is_tail) takers_of_tails_[left].push_back({ends[right].first, rank});
    });
  }

  // Those that have a token.
  [[nodiscard]] const std::vector<std::string>& characters() const noexcept { return characters_; }

  [[nodiscard]] std::optional<Proof> prove(std::vector<TokenId> pieces) const {
    Proof proof;
    std::uint32_t highest_rank = 0;
    while (pieces.size() > 1) {
      std::pair<std::uint32_t, std::size_t> best{PairRanks::kNoRank, 0};
      for (std::size_t i = 0; i + 1 < pieces.size(); ++i) {
        best = std::min(best, {ranks_.rank(pieces[i], pieces[i + 1]), i});
      }
      const auto [rank, place] = best;
      if (rank == PairRanks::kNoRank) return std::nullopt;
      add_earlier(takers_of_heads_, pieces.front(), rank, proof.unsafe.before);
      add_earlier(takers_of_tails_, pieces.back(), rank, proof.unsafe.after);
      highest_rank = std::max(highest_rank, rank);
      pieces[place] = rank;
      pieces.erase(pieces.begin() + static_cast<std::ptrdiff_t>(place) + 1);
    }
    proof.symbol = pieces[0];
    if (first_use_[proof.symbol] < highest_rank) return std::nullopt;
    return proof;
  }

 private:
  // A head is the start of a character, and a tail may be the end of one.
  struct Ends {
    std::size_t first;
    std::size_t last;
    bool is_head;
    bool is_tail;
  };
  // A merge with a neighbour that touches the character with this byte.
  struct Taker {
    std::size_t byte;
    std::uint32_t rank;
  };
  using Takers = std::unordered_map<TokenId, std::vector<Taker>>;

  static void add_earlier(const Takers& takers, TokenId piece, std::uint32_t rank, Bytes& unsafe) {
    const auto found = takers.find(piece);
    if (found == takers.end()) return;
    for (const Taker& taker : found->second) {
      if (taker.rank <= rank) unsafe[taker.byte] = true;
    }
  }

  PairRanks::View ranks_;
  std::vector<std::uint32_t> first_use_;  // By symbol, the lowest rank that merges it.
  Takers takers_of_heads_;
  Takers takers_of_tails_;
  std::vector<std::string> characters_;
};

WholeCharacters::WholeCharacters(const Vocabulary& vocabulary, const LiveMerges& merges,
                                 TokenId first_byte_symbol) {
  std::unordered_map<Bytes, std::unordered_map<Bytes, std::size_t>> places{{{}, {{{}, 0}}}};
  neighbours_.emplace_back();
  const Prover prover(vocabulary, merges);
  for (const std::string& character : prover.characters()) {
    std::vector<TokenId> pieces;
    for (const char byte : character) pieces.push_back(first_byte_symbol + utf8::byte(byte));
    const auto proof = prover.prove(std::move(pieces));
    if (!proof) continue;
    const auto [entry, is_new] =
        places[proof->unsafe.before].try_emplace(proof->unsafe.after, neighbours_.size());
    if (entry->second >> kNeighbourBits != 0) continue;  // It will start as bytes.
    if (is_new) neighbours_.push_back(proof->unsafe);
    characters_.set(utf8::at(character, 0).code,
                    {proof->symbol, static_cast<std::uint32_t>(entry->second)});
  }
}

}  // namespace tokserve::tokenizers

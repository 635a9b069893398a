#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "base/buffer.hpp"
#include "tokenizers/models/lattice.hpp"
#include "tokenizers/models/merge_lanes.hpp"
#include "tokenizers/models/vocabulary.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve::tokenizers {

// A token, and the bytes of its word that it stands for.
struct WordToken {
  TokenId id;
  Span span;
};

// Words that go through a model together, and their tokens.
struct WordBatch {
  Buffer<std::string_view> words;  // Each is padded as a TextView is.
  Buffer<WordToken> tokens;
  Buffer<std::uint32_t> ends;  // For each word, where its tokens end.

  // Calls append(i) from the last word to the first. It appends that word's tokens, the last first.
  template <typename Append>
  void fill_backward(Append append) {
    ends.resize(words.size());
    for (std::size_t i = words.size(); i-- > 0;) {
      ends[i] = static_cast<std::uint32_t>(tokens.size());
      append(i);
    }
    std::ranges::reverse(tokens);
    for (std::uint32_t& end : ends) end = static_cast<std::uint32_t>(tokens.size()) - end;
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return words.allocated_bytes() + tokens.allocated_bytes() + ends.allocated_bytes();
  }
};

struct ModelScratch {
  struct Link {
    std::uint32_t previous;
    std::uint32_t next;
  };
  struct Path {
    double score;
    std::uint32_t size;  // Of its last token, or 0 while there is no path.
    TokenId id;
  };

  Buffer<WordToken> tokens;            // Of one word of a batch.
  MergeLanes lanes;                    // BPE.
  Buffer<std::uint16_t> order;         // BPE.
  Buffer<Link> links;                  // BPE.
  Buffer<std::uint64_t> ranked_pairs;  // BPE.
  Buffer<WordToken> symbols;           // BPE by score.
  Buffer<WordToken> merged;            // BPE by score, or in windows.
  Buffer<Path> paths;                  // Unigram.
  Lattice lattice;                     // Unigram.

  // For a model that has a RunningScore: the sum up to the next word, and the range of the sums of
  // the best paths to the places of the word before.
  float running_score = 0;
  float lowest_score = 0;
  float highest_score = 0;

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return tokens.allocated_bytes() + lanes.allocated_bytes() + order.allocated_bytes() +
           links.allocated_bytes() + ranked_pairs.allocated_bytes() + symbols.allocated_bytes() +
           merged.allocated_bytes() + paths.allocated_bytes() + lattice.allocated_bytes();
  }
};

class RunningScore;
class TableReader;
class TableWriter;

// Turns one word into tokens. It is immutable.
class TokenModel {
 public:
  // The numbers are stored.
  enum class Kind : std::uint8_t {
    kBpe,
    kByteBpe,
    kSpacedBpe,
    kUnigram,
    kLatticeUnigram,
    kWordLevel,
    kWordPiece,
    kPieceBpe,
    kSpacedPieceBpe,
    kPieceUnigram,
    kLatticePieceUnigram
  };

  static constexpr std::size_t kLongWord = 4096;

  explicit TokenModel(Vocabulary vocabulary) : vocabulary_(std::move(vocabulary)) {}
  virtual ~TokenModel() = default;

  [[nodiscard]] virtual Kind kind() const noexcept = 0;
  // Writes all but its vocabulary, for the restore function that its kind's header has.
  virtual void store(TableWriter& out) const = 0;

  [[nodiscard]] virtual std::string_view family() const noexcept = 0;
  [[nodiscard]] const Vocabulary& vocabulary() const noexcept { return vocabulary_; }
  // The id of the first added token that the vocabulary lacks.
  [[nodiscard]] virtual std::size_t first_added_id() const noexcept { return vocabulary_.size(); }

  // `word` is not empty, and `tokens` is. Throws InputError if the word needs an unknown token
  // that the model lacks.
  virtual void encode(std::string_view word, ModelScratch& scratch,
                      Buffer<WordToken>& tokens) const = 0;

  // Gives each word of the batch what encode() would. Its tokens and ends are empty, and no word
  // is longer than MergeLanes::kLongestWord.
  virtual void encode_all(WordBatch& batch, ModelScratch& scratch) const {
    for (const std::string_view word : batch.words) {
      scratch.tokens.clear();
      encode(word, scratch, scratch.tokens);
      batch.tokens.append(scratch.tokens);
      batch.ends.push_back(static_cast<std::uint32_t>(batch.tokens.size()));
    }
  }

  // Appends the ids that encode() would give a word of over kLongWord bytes, in a few bytes of
  // scratch for each of the word's. If it cannot, it returns false, and may have appended anything.
  [[nodiscard]] virtual bool append_ids(std::string_view /*word*/, ModelScratch& /*scratch*/,
                                        Buffer<TokenId>& /*ids*/) const {
    return false;
  }

  // Null, unless a word's tokens depend on the words before it. Then encode() reads and advances
  // ModelScratch::running_score, and encode_all() gives no tokens to a word that may depend on it.
  [[nodiscard]] virtual const RunningScore* running_score() const noexcept { return nullptr; }

  // Whether a word takes scratch in proportion to its size.
  [[nodiscard]] virtual bool works_on_each_byte() const noexcept { return true; }

  // The id whose tokens are spelled as the text that they stand for, not as in the vocabulary.
  [[nodiscard]] virtual std::optional<TokenId> id_spelled_by_text() const noexcept {
    return std::nullopt;
  }

  // The token for a part of a word, with any prefix that the model gives to later parts.
  [[nodiscard]] virtual std::optional<TokenId> find_piece(std::string_view piece,
                                                          bool /*starts_word*/) const {
    return vocabulary_.find(piece);
  }
  // The token for what the vocabulary lacks, if the model can need one.
  [[nodiscard]] virtual std::optional<TokenId> unknown_id() const noexcept { return std::nullopt; }

  [[nodiscard]] static TokenId unknown_or_throw(std::optional<TokenId> unknown) {
    if (unknown) return *unknown;
    throw InputError("a text needs an unknown token, which this model's vocabulary lacks", "text");
  }

 private:
  Vocabulary vocabulary_;
};

using ModelPtr = std::shared_ptr<const TokenModel>;

}  // namespace tokserve::tokenizers

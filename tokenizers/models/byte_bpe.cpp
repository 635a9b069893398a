#include "tokenizers/models/byte_bpe.hpp"

#include <array>
#include <bitset>

#include "tokenizers/models/live_merges.hpp"
#include "tokenizers/models/whole_characters.hpp"
#include "tokenizers/support/table_archive.hpp"
#include "tokenizers/unicode/byte_alphabet.hpp"

namespace tokserve::tokenizers {
namespace {

std::array<TokenId, 256> ids_of_bytes(const Vocabulary& vocabulary) {
  std::array<TokenId, 256> ids{};
  for (std::size_t byte = 0; byte < ids.size(); ++byte) {
    ids[byte] = vocabulary.find(utf8::encode(byte_alphabet::kLetters[byte])).value_or(kNoToken);
  }
  return ids;
}

// A few words, of which nearly every search finds none.
class RareWords {
 public:
  void add(std::string_view word, TokenId id) {
    words_.add(word, id);
    may_hold_[sketch(word)] = true;
  }
  [[nodiscard]] std::optional<TokenId> find(std::string_view word) const noexcept {
    return may_hold_[sketch(word)] ? words_.find(word) : std::nullopt;
  }

  static void tables(auto& self, auto& archive) { archive(self.words_, self.may_hold_); }

 private:
  static constexpr unsigned kSketchBits = 15;

  // Unlike a hash of all the bytes it has no loop to mispredict.
  static std::size_t sketch(std::string_view word) noexcept {
    const auto byte = [word](std::size_t i) -> std::uint64_t { return utf8::byte(word[i]); };
    const std::size_t size = word.size();
    const std::uint64_t parts =
        size << 24U | byte(0) << 16U | byte(size / 2) << 8U | byte(size - 1);
    return parts * 0x9E3779B97F4A7C15U >> (64 - kSketchBits);
  }

  Vocabulary words_;
  std::bitset<std::size_t{1} << kSketchBits> may_hold_;
};

class ByteBpe final : public TokenModel {
 public:
  ByteBpe(BpeDefinition definition, Kernel kernel)
      : TokenModel(std::move(definition.vocabulary)),
        byte_ids_(ids_of_bytes(vocabulary())),
        merges_(
            vocabulary(), definition.merges, kernel,
            [this](std::string_view token, Buffer<WordToken>& tokens) {
              if (std::string bytes; byte_alphabet::unspell(token, bytes)) split(bytes, tokens);
            },
            byte_ids_),
        byte_pair_ranks_(1U << 16U),
        whole_characters_(vocabulary(), merges_, symbol_of(0)) {
    const PairRanks::View ranks = merges_.ranks().view();
    for (std::size_t pair = 0; pair < byte_pair_ranks_.size(); ++pair) {
      byte_pair_ranks_[pair] = ranks.rank(symbol_of(pair & 0xFFU), symbol_of(pair >> 8U)) << 8U;
    }
    if (definition.ignore_merges) find_words_that_merges_miss();
  }

  ByteBpe(Vocabulary vocabulary, TableReader& in, Kernel kernel)
      : TokenModel(std::move(vocabulary)), merges_(kernel) {
    tables(*this, in);
  }

  [[nodiscard]] Kind kind() const noexcept override { return Kind::kByteBpe; }
  void store(TableWriter& out) const override { tables(*this, out); }
  [[nodiscard]] std::string_view family() const noexcept override { return "BPE"; }

  void encode(std::string_view word, ModelScratch& scratch,
              Buffer<WordToken>& tokens) const override {
    if (const auto id = whole_words_.find(word)) {
      tokens.push_back({*id, Span::of(0, word.size())});
    } else {
      split(word, tokens);
      merges_.merge(tokens, scratch);
    }
  }

  [[nodiscard]] bool append_ids(std::string_view word, ModelScratch& scratch,
                                Buffer<TokenId>& ids) const override {
    const std::size_t first = ids.size();
    if (whole_words_.find(word)) return false;
    ids.room(word.size());
    for (const char byte : word) ids.push_back(symbol_of(utf8::byte(byte)));
    return merges_.merge(ids, first, scratch);
  }

  void encode_all(WordBatch& batch, ModelScratch& scratch) const override {
    MergeLanes& lanes = scratch.lanes;
    lanes.start(batch.words);
    // The two ways of filling a lane each get a loop, as a branch between them is hard to predict.
    Buffer<std::uint16_t>& order = scratch.order;
    order.resize(batch.words.size());
    std::size_t of_bytes = 0;
    for (std::size_t i = 0, last = order.size() - 1; i < order.size(); ++i) {
      order[of_bytes] = order[last - (i - of_bytes)] = static_cast<std::uint16_t>(i);
      of_bytes += is_mostly_ascii(batch.words[i]) ? 1 : 0;
    }
    for (std::size_t i = 0; i < order.size(); ++i) {
      const std::string_view word = batch.words[order[i]];
      if (const auto id = whole_words_.find(word)) [[unlikely]] {
        lanes.fill(order[i], [&](auto add) { add(merges_.symbol_of(*id), 0); });
      } else if (i < of_bytes) {
        lanes.fill_with_bytes(order[i], {symbol_of(0), byte_pair_ranks_.data()}, merges_.kernel());
      } else {
        lanes.fill(order[i], [&](auto add) { add_characters(word, add); });
      }
    }
    merges_.merge(lanes, batch);
  }

 private:
  static void tables(auto& self, auto& archive) {
    archive(self.byte_ids_, self.merges_, self.byte_pair_ranks_, self.whole_characters_,
            self.whole_words_);
  }

  [[nodiscard]] TokenId symbol_of(std::size_t byte) const noexcept {
    return static_cast<TokenId>(merges_.ranks().size() + byte);
  }

  void split(std::string_view word, Buffer<WordToken>& tokens) const {
    tokens.resize(word.size());
    for (std::size_t i = 0; i < word.size(); ++i) {
      tokens[i] = {byte_ids_[utf8::byte(word[i])], Span::of(i, i + 1)};
    }
  }

  // A guess: either way of filling a lane is right for any word.
  [[nodiscard]] static bool is_mostly_ascii(std::string_view word) noexcept {
    return (utf8::byte(word.back()) & utf8::byte(word[word.size() / 2])) < 0x80;
  }

  template <typename Add>
  void add_characters(std::string_view word, Add add) const {
    const WholeCharacters::View whole = whole_characters_.view();
    const TokenId first_byte = symbol_of(0);
    for (std::size_t i = 0; i < word.size();) {
      const utf8::Char c = utf8::at(word, i);
      const std::size_t end = i + c.size;
      if (const TokenId symbol = whole.symbol(c.code, word, i, end); symbol != kNoToken) {
        add(symbol, i);
      } else {
        for (; i < end; ++i) add(first_byte + utf8::byte(word[i]), i);
      }
      i = end;
    }
  }

  // Where merges are ignored, a word of the vocabulary is one token. Nearly all come to that by
  // merging too, and a table of only the others stays in the processor's cache.
  void find_words_that_merges_miss() {
    std::string bytes;
    vocabulary().for_each([&](std::string_view token, TokenId id) {
      bytes.clear();
      if (merges_.makes(id) || !byte_alphabet::unspell(token, bytes) || bytes.size() < 2) return;
      whole_words_.add(bytes, id);
    });
  }

  std::array<TokenId, 256> byte_ids_{};
  LiveMerges merges_;
  std::vector<std::uint32_t> byte_pair_ranks_;
  WholeCharacters whole_characters_;
  RareWords whole_words_;
};

}  // namespace

bool can_take_bytes(const BpeDefinition& definition) {
  const auto ids = ids_of_bytes(definition.vocabulary);
  for (std::size_t byte = 0; byte < ids.size(); ++byte) {
    if (utf8::can_occur(static_cast<char>(byte)) && ids[byte] == kNoToken) return false;
  }
  // A byte without a token still takes up a symbol.
  return !definition.has_affixes() && definition.vocabulary.is_one_to_one() &&
         definition.vocabulary.id_limit() + ids.size() <= kIdLimit;
}

ModelPtr make_byte_bpe(BpeDefinition definition, Kernel kernel) {
  return std::make_unique<ByteBpe>(std::move(definition), kernel);
}

ModelPtr restore_byte_bpe(Vocabulary vocabulary, TableReader& in, Kernel kernel) {
  return std::make_unique<ByteBpe>(std::move(vocabulary), in, kernel);
}

}  // namespace tokserve::tokenizers

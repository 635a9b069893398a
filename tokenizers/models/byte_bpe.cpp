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
        merges_(vocabulary(), definition.merges, kernel,
                [this](std::string_view token, Buffer<WordToken>& tokens) {
                  if (std::string bytes; byte_alphabet::unspell(token, bytes)) split(bytes, tokens);
                }),
        byte_symbols_(symbols_of_bytes()),
        byte_pair_ranks_(1U << 16U),
        whole_characters_(vocabulary(), merges_, byte_symbols_) {
    const PairRanks::View ranks = merges_.ranks().view();
    for (std::size_t pair = 0; pair < byte_pair_ranks_.size(); ++pair) {
      byte_pair_ranks_[pair] = ranks.rank(byte_symbols_[pair >> 8U], byte_symbols_[pair & 0xFFU]);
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

  void encode_all(WordBatch& batch, ModelScratch& scratch) const override {
    MergeLanes& lanes = scratch.lanes;
    lanes.clear();
    for (const std::string_view word : batch.words) {
      if (const auto id = whole_words_.find(word)) [[unlikely]] {
        MergeLanes::Filler lane = lanes.open(1);
        lane.add(merges_.symbol_of(*id), 0);
        lanes.close(lane, word.size());
      } else if (is_mostly_ascii(word)) {
        fill_with_bytes(word, lanes);
      } else {
        fill_with_characters(word, lanes);
      }
    }
    merges_.merge(lanes, batch);
  }

 private:
  static void tables(auto& self, auto& archive) {
    archive(self.byte_ids_, self.merges_, self.byte_symbols_, self.byte_pair_ranks_,
            self.whole_characters_, self.whole_words_);
  }

  [[nodiscard]] std::array<TokenId, 256> symbols_of_bytes() const {
    std::array<TokenId, 256> symbols = byte_ids_;
    for (TokenId& id : symbols) id = id == kNoToken ? id : merges_.symbol_of(id);
    return symbols;
  }

  void split(std::string_view word, Buffer<WordToken>& tokens) const {
    tokens.resize(word.size());
    for (std::size_t i = 0; i < word.size(); ++i) {
      tokens[i] = {byte_ids_[utf8::byte(word[i])], Span::of(i, i + 1)};
    }
  }

  // A guess: either way of filling a lane is right for any word.
  [[nodiscard]] static bool is_mostly_ascii(std::string_view word) noexcept {
    return utf8::is_ascii(word.back()) || utf8::is_ascii(word[word.size() / 2]);
  }

  void fill_with_bytes(std::string_view word, MergeLanes& lanes) const {
    MergeLanes::Filler lane = lanes.open(word.size());
    const std::uint32_t* const pair_ranks = byte_pair_ranks_.data();
    std::size_t before = 0;
    for (std::size_t i = 0; i < word.size(); ++i) {
      const std::size_t byte = utf8::byte(word[i]);
      lane.add(byte_symbols_[byte], i, pair_ranks[before << 8U | byte]);
      before = byte;
    }
    lanes.close(lane, word.size());
  }

  void fill_with_characters(std::string_view word, MergeLanes& lanes) const {
    MergeLanes::Filler lane = lanes.open(word.size());
    for (std::size_t i = 0; i < word.size();) {
      const utf8::Char c = utf8::at(word, i);
      const std::size_t end = i + c.size;
      if (const TokenId symbol = whole_characters_.symbol(c.code, word, i, end);
          symbol != kNoToken) {
        lane.add(symbol, i);
      } else {
        for (; i < end; ++i) lane.add(byte_symbols_[utf8::byte(word[i])], i);
      }
      i = end;
    }
    lanes.rank_and_close(lane, word.size(), merges_.ranks());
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
  std::array<TokenId, 256> byte_symbols_{};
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
  return !definition.has_affixes() && definition.vocabulary.is_one_to_one();
}

ModelPtr make_byte_bpe(BpeDefinition definition, Kernel kernel) {
  return std::make_unique<ByteBpe>(std::move(definition), kernel);
}

ModelPtr restore_byte_bpe(Vocabulary vocabulary, TableReader& in, Kernel kernel) {
  return std::make_unique<ByteBpe>(std::move(vocabulary), in, kernel);
}

}  // namespace tokserve::tokenizers

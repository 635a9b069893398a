#include "tokenizers/models/byte_bpe.hpp"

#include <array>

#include "tokenizers/models/merges.hpp"
#include "tokenizers/support/string_list.hpp"
#include "tokenizers/unicode/byte_alphabet.hpp"

namespace tokserve {
namespace {

std::array<TokenId, 256> ids_of_bytes(const Vocabulary& vocabulary) {
  std::array<TokenId, 256> ids{};
  for (std::size_t byte = 0; byte < ids.size(); ++byte) {
    ids[byte] = vocabulary.find(utf8::encode(byte_alphabet::kLetters[byte])).value_or(kNoToken);
  }
  return ids;
}

class ByteBpe final : public TokenModel {
 public:
  ByteBpe(BpeDefinition definition, Kernel kernel)
      : TokenModel(std::move(definition.vocabulary)),
        ranks_(definition.merges),
        bytes_(ids_of_bytes(vocabulary())),
        byte_pair_ranks_(1U << 16U),
        kernel_(kernel) {
    for (std::size_t pair = 0; pair < byte_pair_ranks_.size(); ++pair) {
      byte_pair_ranks_[pair] = ranks_.view().rank(bytes_[pair >> 8U], bytes_[pair & 0xFFU]);
    }
    if (definition.ignore_merges) whole_words_ = words_that_merges_miss();
  }

  [[nodiscard]] std::string_view family() const noexcept override { return "BPE"; }

  void encode(std::string_view word, ModelScratch& scratch,
              Buffer<WordToken>& tokens) const override {
    if (const auto id = whole_words_.find(word)) {
      tokens.push_back({*id, Span::of(0, word.size())});
      return;
    }
    tokens.resize(word.size());
    for (std::size_t i = 0; i < word.size(); ++i)
      tokens[i] = {bytes_[utf8::byte(word[i])], Span::of(i, i + 1)};
    merge_word(ranks_, tokens, scratch);
  }

  void encode_all(WordBatch& batch, ModelScratch& scratch) const override {
    scratch.lanes.clear();
    for (const std::string_view word : batch.words) fill_lane(word, scratch.lanes);
    scratch.lanes.merge(ranks_, kernel_);
    take_tokens(scratch.lanes, batch);
  }

 private:
  void fill_lane(std::string_view word, MergeLanes& lanes) const {
    MergeLanes::Filler lane = lanes.open(word.size());
    if (const auto id = whole_words_.find(word)) [[unlikely]] {
      lane.add(*id, 0, PairRanks::kNoRank);
    } else {
      const std::uint32_t* const pair_ranks = byte_pair_ranks_.data();
      std::size_t before = 0;
      for (std::size_t i = 0; i < word.size(); ++i) {
        const std::size_t byte = utf8::byte(word[i]);
        lane.add(bytes_[byte], i, pair_ranks[before << 8U | byte]);
        before = byte;
      }
    }
    lanes.close(lane, word.size());
  }

  // Where merges are ignored, a word of the vocabulary is one token. Nearly all come to that by
  // merging too, and a table of only the others stays in the processor's cache.
  [[nodiscard]] Vocabulary words_that_merges_miss() const {
    constexpr std::size_t kBatch = 128;
    Vocabulary missed;
    ModelScratch scratch;
    StringList words;
    std::vector<TokenId> ids;
    const auto try_words = [&] {
      scratch.lanes.merge(ranks_, kernel_);
      for (std::size_t i = 0; i < ids.size(); ++i) {
        bool is_whole = false;
        scratch.lanes.for_each_token(i, [&](TokenId id, std::size_t begin, std::size_t end) {
          is_whole = id == ids[i] && end - begin == words[i].size();
        });
        if (!is_whole) missed.add(words[i], ids[i]);
      }
      scratch.lanes.clear();
      words = {};
      ids.clear();
    };
    std::string bytes;
    const bool has_repeats = vocabulary().has_repeats();
    vocabulary().for_each([&](std::string_view token, TokenId id) {
      bytes.clear();
      if (!byte_alphabet::unspell(token, bytes) || bytes.empty()) return;
      if (has_repeats || bytes.size() > MergeLanes::kLongestWord) {
        missed.add(bytes, id);
        return;
      }
      fill_lane(bytes, scratch.lanes);
      words.push_back(bytes);
      ids.push_back(id);
      if (ids.size() == kBatch) try_words();
    });
    try_words();
    return missed;
  }

  PairRanks ranks_;
  std::array<TokenId, 256> bytes_;
  std::vector<std::uint32_t> byte_pair_ranks_;
  Vocabulary whole_words_;
  Kernel kernel_;
};

}  // namespace

bool can_take_bytes(const BpeDefinition& definition) {
  const auto ids = ids_of_bytes(definition.vocabulary);
  for (std::size_t byte = 0; byte < ids.size(); ++byte) {
    if (utf8::can_occur(static_cast<char>(byte)) && ids[byte] == kNoToken) return false;
  }
  return !definition.has_affixes();
}

ModelPtr make_byte_bpe(BpeDefinition definition, Kernel kernel) {
  return std::make_unique<ByteBpe>(std::move(definition), kernel);
}

}  // namespace tokserve

#include "tokenizers/models/spaced_bpe.hpp"

#include "tokenizers/models/byte_tokens.hpp"
#include "tokenizers/models/merges.hpp"

namespace tokserve {
namespace {

class SpacedBpe final : public TokenModel {
 public:
  SpacedBpe(BpeDefinition definition, char32_t space_marker, Kernel kernel)
      : TokenModel(std::move(definition.vocabulary)),
        ranks_(definition.merges),
        characters_(ids_of_characters(vocabulary())),
        byte_tokens_(vocabulary(), definition.byte_fallback),
        kernel_(kernel) {
    characters_.set(U' ', characters_[space_marker]);
  }

  [[nodiscard]] std::string_view family() const noexcept override { return "BPE"; }

  void encode(std::string_view word, ModelScratch& scratch,
              Buffer<WordToken>& tokens) const override {
    for_each_symbol(word, [&tokens](TokenId id, std::size_t begin, std::size_t end) {
      tokens.push_back({id, Span::of(begin, end)});
    });
    merge_word(ranks_, tokens, scratch);
  }

  void encode_all(WordBatch& batch, ModelScratch& scratch) const override {
    const PairRanks::View ranks = ranks_.view();
    scratch.lanes.clear();
    for (const std::string_view word : batch.words) {
      MergeLanes::Filler lane = scratch.lanes.open(word.size());
      TokenId before = kNoToken;
      for_each_symbol(word, [&](TokenId id, std::size_t begin, std::size_t /*end*/) {
        lane.add(id, begin, ranks.rank(before, id));
        before = id;
      });
      scratch.lanes.close(lane, word.size());
    }
    scratch.lanes.merge(ranks_, kernel_);
    take_tokens(scratch.lanes, batch);
  }

 private:
  template <typename Visit>
  void for_each_symbol(std::string_view word, Visit visit) const {
    for (std::size_t i = 0; i < word.size();) {
      const utf8::Char c = utf8::at(word, i);
      const std::size_t end = i + c.size;
      if (const TokenId id = characters_[c.code]; id != kNoToken) {
        visit(id, i, end);
      } else {
        for (; i < end; ++i) visit(byte_tokens_[word[i]], i, i + 1);
      }
      i = end;
    }
  }

  PairRanks ranks_;
  CodePointMap<TokenId> characters_;
  ByteTokens byte_tokens_;
  Kernel kernel_;
};

}  // namespace

bool can_take_spaces(const BpeDefinition& definition, char32_t space_marker) {
  const Vocabulary& vocabulary = definition.vocabulary;
  const ByteTokens byte_tokens(vocabulary, definition.byte_fallback);
  for (std::size_t byte = 0; byte < 256; ++byte) {
    const char c = static_cast<char>(byte);
    const bool is_character = utf8::is_ascii(c) && vocabulary.find({&c, 1});
    if (utf8::can_occur(c) && !is_character && byte_tokens[c] == kNoToken) return false;
  }
  return !definition.has_affixes() && !definition.ignore_merges &&
         vocabulary.find(utf8::encode(space_marker));
}

ModelPtr make_spaced_bpe(BpeDefinition definition, char32_t space_marker, Kernel kernel) {
  return std::make_unique<SpacedBpe>(std::move(definition), space_marker, kernel);
}

}  // namespace tokserve

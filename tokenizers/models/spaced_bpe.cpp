#include "tokenizers/models/spaced_bpe.hpp"

#include "tokenizers/models/byte_tokens.hpp"
#include "tokenizers/models/live_merges.hpp"
#include "tokenizers/support/table_archive.hpp"

namespace tokserve::tokenizers {
namespace {

class SpacedBpe final : public TokenModel {
 public:
  SpacedBpe(BpeDefinition definition, char32_t space_marker, Kernel kernel)
      : TokenModel(std::move(definition.vocabulary)),
        characters_(ids_of_characters(vocabulary())),
        byte_tokens_(vocabulary(), definition.byte_fallback),
        merges_(
            vocabulary(), definition.merges, kernel,
            [this](std::string_view token, Buffer<WordToken>& tokens) { split(token, tokens); }) {
    characters_.set(U' ', characters_[space_marker]);
  }

  SpacedBpe(Vocabulary vocabulary, TableReader& in, Kernel kernel)
      : TokenModel(std::move(vocabulary)), merges_(kernel) {
    tables(*this, in);
  }

  [[nodiscard]] Kind kind() const noexcept override { return Kind::kSpacedBpe; }
  void store(TableWriter& out) const override { tables(*this, out); }
  [[nodiscard]] std::string_view family() const noexcept override { return "BPE"; }

  void encode(std::string_view word, ModelScratch& scratch,
              Buffer<WordToken>& tokens) const override {
    split(word, tokens);
    merges_.merge(tokens, scratch);
  }

  [[nodiscard]] bool append_ids(std::string_view word, ModelScratch& scratch,
                                Buffer<TokenId>& ids) const override {
    const std::size_t first = ids.size();
    for_each_token(word, [&](TokenId id, std::size_t /*begin*/, std::size_t /*end*/) {
      ids.push_back(merges_.symbol_of(id));
    });
    return merges_.merge(ids, first, scratch);
  }

  void encode_all(WordBatch& batch, ModelScratch& scratch) const override {
    scratch.lanes.start(batch.words);
    for (std::size_t i = 0; i < batch.words.size(); ++i) {
      scratch.lanes.fill(i, [&](auto add) {
        for_each_token(batch.words[i], [&](TokenId id, std::size_t begin, std::size_t /*end*/) {
          add(merges_.symbol_of(id), begin);
        });
      });
    }
    merges_.merge(scratch.lanes, batch);
  }

 private:
  static void tables(auto& self, auto& archive) {
    archive(self.characters_, self.byte_tokens_, self.merges_);
  }

  void split(std::string_view word, Buffer<WordToken>& tokens) const {
    for_each_token(word, [&tokens](TokenId id, std::size_t begin, std::size_t end) {
      tokens.push_back({id, Span::of(begin, end)});
    });
  }

  template <typename Visit>
  void for_each_token(std::string_view word, Visit visit) const {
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

  CodePointMap<TokenId> characters_;
  ByteTokens byte_tokens_;
  LiveMerges merges_;
};

}  // namespace

bool can_take_spaces(const BpeDefinition& definition, char32_t space_marker) {
  return !definition.has_affixes() && !definition.ignore_merges && falls_back_for_all(definition) &&
         merges_follow_the_text(definition) &&
         definition.vocabulary.find(utf8::encode(space_marker));
}

ModelPtr make_spaced_bpe(BpeDefinition definition, char32_t space_marker, Kernel kernel) {
  return std::make_unique<SpacedBpe>(std::move(definition), space_marker, kernel);
}

ModelPtr restore_spaced_bpe(Vocabulary vocabulary, TableReader& in, Kernel kernel) {
  return std::make_unique<SpacedBpe>(std::move(vocabulary), in, kernel);
}

}  // namespace tokserve::tokenizers

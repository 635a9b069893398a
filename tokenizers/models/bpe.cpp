#include "tokenizers/models/bpe.hpp"

#include <array>

#include "tokenizers/models/byte_tokens.hpp"
#include "tokenizers/unicode/byte_alphabet.hpp"
#include "tokenizers/unicode/code_point_map.hpp"

namespace tokserve {
namespace {

// As in the reference, a token's place is the sum of the sizes before it, even where characters
// were dropped or reordered.
void add_token(Buffer<WordToken>& tokens, TokenId id, std::uint32_t size) {
  const std::uint32_t begin = tokens.empty() ? 0 : tokens.back().span.end;
  tokens.push_back({id, {begin, begin + size}});
}

class Bpe final : public TokenModel {
 public:
  explicit Bpe(BpeDefinition definition)
      : TokenModel(std::move(definition.vocabulary)),
        merges_(definition.merges),
        byte_tokens_(vocabulary(), definition.byte_fallback),
        prefix_(std::move(definition.continuing_prefix)),
        suffix_(std::move(definition.end_of_word_suffix)),
        unknown_(definition.unknown ? vocabulary().find(*definition.unknown) : std::nullopt),
        drops_unknown_(!definition.unknown),
        fuse_unknown_(definition.fuse_unknown),
        ignore_merges_(definition.ignore_merges) {
    characters_.set(0, kCodePointLimit, kNoToken);
    vocabulary().for_each([this](std::string_view token, TokenId id) {
      if (!token.empty() && token.size() == utf8::size_from_lead(token[0])) {
        characters_.set(utf8::at(token, 0).code, id);
      }
    });
  }

  [[nodiscard]] std::string_view family() const noexcept override { return "BPE"; }

  void encode(std::string_view word, ModelScratch& scratch,
              Buffer<WordToken>& tokens) const override {
    if (const auto id = ignore_merges_ ? vocabulary().find(word) : std::nullopt) {
      tokens.push_back({*id, Span::of(0, word.size())});
      return;
    }
    add_characters(word, tokens);
    merges_.apply(tokens, scratch);
  }

 private:
  void add_characters(std::string_view word, Buffer<WordToken>& tokens) const {
    std::uint32_t unknown_bytes = 0;
    const auto flush_unknown = [&] {
      if (unknown_bytes > 0)
        add_token(tokens, unknown_or_throw(unknown_), std::exchange(unknown_bytes, 0));
    };
    std::string affixed;
    for (std::size_t i = 0; i < word.size();) {
      const utf8::Char c = utf8::at(word, i);
      std::string_view symbol = word.substr(i, c.size);
      TokenId id = characters_[c.code];
      const bool has_prefix = i > 0 && !prefix_.empty();
      i += c.size;
      if (has_prefix || (i == word.size() && !suffix_.empty())) {
        affixed.assign(has_prefix ? prefix_ : "")
            .append(symbol)
            .append(i == word.size() ? suffix_ : "");
        symbol = affixed;
        id = vocabulary().find(symbol).value_or(kNoToken);
      }

      if (id != kNoToken) {
        flush_unknown();
        add_token(tokens, id, c.size);
      } else if (byte_tokens_.cover(symbol)) {
        // The reference lets these overtake an unknown token that is still open.
        for (const char byte : symbol) add_token(tokens, byte_tokens_[byte], 1);
      } else if (!drops_unknown_) {
        if (!fuse_unknown_) flush_unknown();
        unknown_bytes += c.size;
      }
    }
    flush_unknown();
  }

  Merges merges_;
  CodePointMap<TokenId> characters_;
  ByteTokens byte_tokens_;
  std::string prefix_;
  std::string suffix_;
  std::optional<TokenId> unknown_;
  bool drops_unknown_;
  bool fuse_unknown_;
  bool ignore_merges_;
};

std::array<TokenId, 256> ids_of_bytes(const Vocabulary& vocabulary) {
  std::array<TokenId, 256> ids{};
  for (std::size_t byte = 0; byte < ids.size(); ++byte) {
    ids[byte] = vocabulary.find(utf8::encode(byte_alphabet::kLetters[byte])).value_or(kNoToken);
  }
  return ids;
}

class ByteBpe final : public TokenModel {
 public:
  explicit ByteBpe(BpeDefinition definition)
      : TokenModel(std::move(definition.vocabulary)),
        merges_(definition.merges),
        bytes_(ids_of_bytes(vocabulary())) {
    if (!definition.ignore_merges) return;
    std::string bytes;
    vocabulary().for_each([&](std::string_view token, TokenId id) {
      bytes.clear();
      if (byte_alphabet::unspell(token, bytes)) whole_words_.add(bytes, id);
    });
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
    merges_.apply(tokens, scratch);
  }

 private:
  Merges merges_;
  std::array<TokenId, 256> bytes_;
  Vocabulary whole_words_;  // Empty unless merges are ignored.
};

}  // namespace

ModelPtr make_bpe(BpeDefinition definition) { return std::make_unique<Bpe>(std::move(definition)); }

bool can_take_bytes(const BpeDefinition& definition) {
  const auto ids = ids_of_bytes(definition.vocabulary);
  for (std::size_t byte = 0; byte < ids.size(); ++byte) {
    const bool occurs_in_utf8 = byte != 0xC0 && byte != 0xC1 && byte < 0xF5;
    if (occurs_in_utf8 && ids[byte] == kNoToken) return false;
  }
  return !definition.has_affixes();
}

ModelPtr make_byte_bpe(BpeDefinition definition) {
  return std::make_unique<ByteBpe>(std::move(definition));
}

}  // namespace tokserve

#include "tokenizers/models/bpe.hpp"

#include <algorithm>

#include "tokenizers/models/byte_tokens.hpp"
#include "tokenizers/models/merge_word.hpp"
#include "tokenizers/support/table_archive.hpp"

namespace tokserve::tokenizers {
namespace {

// Gives each token the bytes after those of the one before. That is where they stand, but for bytes
// that overtake an unknown token, which the reference places the same way.
template <typename Add>
class TokenPlacer {
 public:
  explicit TokenPlacer(Add add) noexcept : add_(add) {}

  void add(TokenId id, std::uint32_t size) {
    add_in_place(id, size);
    skip(size);
  }
  void add_in_place(TokenId id, std::uint32_t size) { add_(WordToken{id, {at_, at_ + size}}); }
  void skip(std::uint32_t size) noexcept { at_ += size; }

 private:
  Add add_;
  std::uint32_t at_ = 0;
};

class Bpe final : public TokenModel {
 public:
  explicit Bpe(BpeDefinition definition)
      : TokenModel(std::move(definition.vocabulary)),
        ranks_(definition.merges),
        characters_(ids_of_characters(vocabulary())),
        byte_tokens_(vocabulary(), definition.byte_fallback),
        prefix_(std::move(definition.continuing_prefix)),
        suffix_(std::move(definition.end_of_word_suffix)),
        unknown_(definition.unknown ? vocabulary().find(*definition.unknown) : std::nullopt),
        drops_unknown_(!definition.unknown),
        drops_after_merging_(definition.drops_after_merging),
        fuse_unknown_(definition.fuse_unknown),
        ignore_merges_(definition.ignore_merges) {}

  Bpe(Vocabulary vocabulary, TableReader& in) : TokenModel(std::move(vocabulary)) {
    tables(*this, in);
  }

  [[nodiscard]] Kind kind() const noexcept override { return Kind::kBpe; }
  void store(TableWriter& out) const override { tables(*this, out); }
  [[nodiscard]] std::string_view family() const noexcept override { return "BPE"; }
  [[nodiscard]] std::optional<TokenId> unknown_id() const noexcept override { return unknown_; }
  [[nodiscard]] std::optional<TokenId> find_piece(std::string_view piece,
                                                  bool starts_word) const override {
    return vocabulary().find(starts_word ? std::string(piece) : prefix_ + std::string(piece));
  }

  void encode(std::string_view word, ModelScratch& scratch,
              Buffer<WordToken>& tokens) const override {
    if (const auto id = ignore_merges_ ? vocabulary().find(word) : std::nullopt) {
      tokens.push_back({*id, Span::of(0, word.size())});
      return;
    }
    add_characters(word, [&tokens](WordToken token) { tokens.push_back(token); });
    merge_word(ranks_, tokens, scratch);
    if (drops_after_merging_)
      tokens.set_end(std::ranges::remove(tokens, kNoToken, &WordToken::id).begin());
  }

  [[nodiscard]] bool append_ids(std::string_view word, ModelScratch& scratch,
                                Buffer<TokenId>& ids) const override {
    const std::size_t first = ids.size();
    if (ignore_merges_ && vocabulary().find(word)) return false;
    add_characters(word, [&ids](WordToken token) { ids.push_back(token.id); });
    if (!merge_in_windows(ranks_, ids, first, scratch)) return false;
    if (drops_after_merging_) ids.set_end(std::remove(ids.begin() + first, ids.end(), kNoToken));
    return true;
  }

 private:
  static void tables(auto& self, auto& archive) {
    archive(self.ranks_, self.characters_, self.byte_tokens_, self.prefix_, self.suffix_,
            self.unknown_, self.drops_unknown_, self.drops_after_merging_, self.fuse_unknown_,
            self.ignore_merges_);
  }

  template <typename Add>
  void add_characters(std::string_view word, Add add) const {
    TokenPlacer placer(add);
    std::uint32_t unknown_bytes = 0;
    const auto flush_unknown = [&] {
      if (unknown_bytes > 0)
        placer.add(unknown_or_throw(unknown_), std::exchange(unknown_bytes, 0));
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
        placer.add(id, c.size);
      } else if (byte_tokens_.cover(symbol)) {
        // The reference lets these overtake an unknown token that is still open.
        add_bytes(symbol, c.size, placer);
      } else if (drops_unknown_ && drops_after_merging_) {
        placer.add(kNoToken, c.size);
      } else if (drops_unknown_) {
        placer.skip(c.size);
      } else {
        if (!fuse_unknown_) flush_unknown();
        unknown_bytes += c.size;
      }
    }
    flush_unknown();
  }

  // With an affix there are more bytes than the character has, and each stands for all of it.
  void add_bytes(std::string_view symbol, std::uint32_t character_size, auto& placer) const {
    if (symbol.size() == character_size) {
      for (const char byte : symbol) placer.add(byte_tokens_[byte], 1);
      return;
    }
    for (const char byte : symbol) placer.add_in_place(byte_tokens_[byte], character_size);
    placer.skip(character_size);
  }

  PairRanks ranks_;
  CodePointMap<TokenId> characters_;
  ByteTokens byte_tokens_;
  std::string prefix_;
  std::string suffix_;
  std::optional<TokenId> unknown_;
  bool drops_unknown_ = false;
  bool drops_after_merging_ = false;
  bool fuse_unknown_ = false;
  bool ignore_merges_ = false;
};

}  // namespace

ModelPtr make_bpe(BpeDefinition definition) { return std::make_unique<Bpe>(std::move(definition)); }

bool falls_back_for_all(const BpeDefinition& bpe) {
  const ByteTokens byte_tokens(bpe.vocabulary, bpe.byte_fallback);
  for (std::size_t byte = 0; byte < 256; ++byte) {
    const char c = static_cast<char>(byte);
    const bool is_character = utf8::is_ascii(c) && bpe.vocabulary.find({&c, 1});
    if (utf8::can_occur(c) && !is_character && byte_tokens[c] == kNoToken) return false;
  }
  return true;
}

bool merges_follow_the_text(const BpeDefinition& bpe) {
  const ByteTokens byte_tokens(bpe.vocabulary, bpe.byte_fallback);
  std::vector<bool> is_stand_in(kIdLimit + 1);
  for (const TokenId id : byte_tokens.ids()) is_stand_in[id] = true;
  if (bpe.unknown) is_stand_in[bpe.vocabulary.find(*bpe.unknown).value_or(kNoToken)] = true;
  return bpe.vocabulary.is_one_to_one() &&
         std::ranges::none_of(bpe.merges, [&](const Merge& merge) {
           return is_stand_in[merge.left] || is_stand_in[merge.right];
         });
}

CodePointMap<TokenId> ids_of_characters(const Vocabulary& vocabulary) {
  CodePointMap<TokenId> ids;
  ids.set(0, kCodePointLimit, kNoToken);
  vocabulary.for_each([&ids](std::string_view token, TokenId id) {
    if (!token.empty() && token.size() == utf8::size_from_lead(token[0])) {
      ids.set(utf8::at(token, 0).code, id);
    }
  });
  return ids;
}

ModelPtr restore_bpe(Vocabulary vocabulary, TableReader& in) {
  return std::make_unique<Bpe>(std::move(vocabulary), in);
}

}  // namespace tokserve::tokenizers

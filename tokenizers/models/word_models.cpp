#include "tokenizers/models/word_models.hpp"

#include "base/trie.hpp"
#include "tokenizers/support/table_archive.hpp"

namespace tokserve::tokenizers {
namespace {

class WordLevel final : public TokenModel {
 public:
  WordLevel(Vocabulary words, std::string_view unknown)
      : TokenModel(std::move(words)), unknown_(vocabulary().find(unknown)) {}

  WordLevel(Vocabulary vocabulary, TableReader& in) : TokenModel(std::move(vocabulary)) {
    tables(*this, in);
  }

  [[nodiscard]] Kind kind() const noexcept override { return Kind::kWordLevel; }
  void store(TableWriter& out) const override { tables(*this, out); }
  [[nodiscard]] std::string_view family() const noexcept override { return "WordLevel"; }
  [[nodiscard]] bool works_on_each_byte() const noexcept override { return false; }
  [[nodiscard]] std::optional<TokenId> unknown_id() const noexcept override { return unknown_; }
  [[nodiscard]] std::optional<TokenId> find_piece(std::string_view /*piece*/,
                                                  bool /*starts_word*/) const override {
    return std::nullopt;
  }

  void encode(std::string_view word, ModelScratch& /*scratch*/,
              Buffer<WordToken>& tokens) const override {
    const auto id = vocabulary().find(word);
    tokens.push_back({id ? *id : unknown_or_throw(unknown_), Span::of(0, word.size())});
  }

 private:
  static void tables(auto& self, auto& archive) { archive(self.unknown_); }

  std::optional<TokenId> unknown_;
};

class WordPiece final : public TokenModel {
 public:
  WordPiece(Vocabulary pieces, std::string_view unknown, std::string_view starting_prefix,
            std::string_view continuing_prefix, std::size_t max_word_characters)
      : TokenModel(std::move(pieces)),
        trie_(vocabulary().trie()),
        starting_(trie_.walk(starting_prefix)),
        bare_prefix_(starting_prefix.empty() ? std::nullopt : vocabulary().find(starting_prefix)),
        continuing_(trie_.walk(continuing_prefix)),
        unknown_(vocabulary().find(unknown)),
        max_word_characters_(max_word_characters) {}

  WordPiece(Vocabulary vocabulary, TableReader& in) : TokenModel(std::move(vocabulary)) {
    tables(*this, in);
  }

  [[nodiscard]] Kind kind() const noexcept override { return Kind::kWordPiece; }
  void store(TableWriter& out) const override { tables(*this, out); }
  [[nodiscard]] std::string_view family() const noexcept override { return "WordPiece"; }
  [[nodiscard]] bool works_on_each_byte() const noexcept override { return false; }
  [[nodiscard]] std::optional<TokenId> unknown_id() const noexcept override { return unknown_; }
  [[nodiscard]] std::optional<TokenId> find_piece(std::string_view piece,
                                                  bool starts_word) const override {
    const std::optional<Trie::Node> root = starts_word ? starting_ : continuing_;
    if (!root) return std::nullopt;
    const Trie::Match match = trie_.longest_prefix(piece, *root);
    return match.size > 0 && match.size == piece.size() ? std::optional(match.value) : std::nullopt;
  }

  void encode(std::string_view word, ModelScratch& /*scratch*/,
              Buffer<WordToken>& tokens) const override {
    const bool too_long =
        word.size() > max_word_characters_ && utf8::count(word) > max_word_characters_;
    if (too_long || !split_greedily(word, tokens)) {
      tokens.clear();
      tokens.push_back({unknown_or_throw(unknown_), Span::of(0, word.size())});
    }
  }

 private:
  static void tables(auto& self, auto& archive) {
    archive(self.trie_, self.starting_, self.bare_prefix_, self.continuing_, self.unknown_,
            self.max_word_characters_);
  }

  bool split_greedily(std::string_view word, Buffer<WordToken>& tokens) const {
    std::optional<Trie::Node> root = starting_;
    for (std::size_t begin = 0; begin < word.size(); root = continuing_) {
      if (!root) return false;
      const Trie::Match piece = trie_.longest_prefix(word.substr(begin), *root);
      if (piece.size > 0) {
        tokens.push_back({piece.value, Span::of(begin, begin + piece.size)});
        begin += piece.size;
      } else if (bare_prefix_ && tokens.empty()) {
        tokens.push_back({*bare_prefix_, Span::of(0, utf8::size_from_lead(word[0]))});
      } else {
        return false;
      }
    }
    return true;
  }

  Trie trie_;
  std::optional<Trie::Node> starting_;
  std::optional<TokenId> bare_prefix_;  // The token that is only the starting prefix.
  std::optional<Trie::Node> continuing_;
  std::optional<TokenId> unknown_;
  std::size_t max_word_characters_ = 0;
};

}  // namespace

ModelPtr make_word_level(Vocabulary vocabulary, std::string_view unknown) {
  return std::make_unique<WordLevel>(std::move(vocabulary), unknown);
}

ModelPtr make_word_piece(Vocabulary vocabulary, std::string_view unknown,
                         std::string_view starting_prefix, std::string_view continuing_prefix,
                         std::size_t max_word_characters) {
  return std::make_unique<WordPiece>(std::move(vocabulary), unknown, starting_prefix,
                                     continuing_prefix, max_word_characters);
}

ModelPtr restore_word_level(Vocabulary vocabulary, TableReader& in) {
  return std::make_unique<WordLevel>(std::move(vocabulary), in);
}

ModelPtr restore_word_piece(Vocabulary vocabulary, TableReader& in) {
  return std::make_unique<WordPiece>(std::move(vocabulary), in);
}

}  // namespace tokserve::tokenizers

// Each way to spell a piece as two others is a merge, and sorted by score they are a list such as
// other BPE models have. The list gives SentencePiece's tokens, with three exceptions: where pieces
// of equal score compete, where an unused piece is made, and where a character that is no piece
// merges. All three show in the word or in its tokens, and such a word is encoded again by
// PieceBpe.
//
// The merges for one piece share its score too, but never compete: two neighbours that spell it
// have come about as they would on their own, so they are always the same two.

#include "tokenizers/models/spaced_piece_bpe.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tokenizers/models/live_merges.hpp"
#include "tokenizers/models/piece_bpe.hpp"
#include "tokenizers/unicode/code_point_map.hpp"

namespace tokserve::tokenizers {
namespace {

class SpacedPieceBpe final : public PieceBpe {
 public:
  SpacedPieceBpe(const PieceDefinition& definition, char32_t space_marker, Kernel kernel)
      : PieceBpe(definition), marker_(utf8::encode(space_marker)), merges_(kernel) {
    add_characters(definition);
    const std::vector<Merge> list = list_merges();
    merges_ = LiveMerges(
        vocabulary(), list, kernel,
        [this](std::string_view token, Buffer<WordToken>& tokens) { split(token, tokens); });
    mark_doubtful_pieces(definition, list);
    add_symbols(definition, space_marker);
  }
  SpacedPieceBpe(Vocabulary vocabulary, TableReader& in, Kernel kernel)
      : PieceBpe(std::move(vocabulary), in), merges_(kernel) {
    tables(*this, in);
  }

  [[nodiscard]] Kind kind() const noexcept override { return Kind::kSpacedPieceBpe; }
  void store(TableWriter& out) const override {
    PieceBpe::store(out);
    tables(*this, out);
  }

  void encode(std::string_view word, ModelScratch& scratch,
              Buffer<WordToken>& tokens) const override {
    split(word, tokens);
    merges_.merge(tokens, scratch);
    if (has_doubtful_piece(tokens) || has_doubtful_character(word))
      encode_again(word, scratch, tokens);
  }

  [[nodiscard]] bool append_ids(std::string_view word, ModelScratch& scratch,
                                Buffer<TokenId>& ids) const override {
    const std::size_t first = ids.size();
    if (has_doubtful_character(word)) return false;
    for_each_symbol(
        word, [&](TokenId id, std::size_t /*begin*/) { ids.push_back(merges_.symbol_of(id)); });
    return merges_.merge(ids, first, scratch) &&
           std::none_of(ids.begin() + first, ids.end(),
                        [this](TokenId id) { return is_doubtful_[id] != 0; });
  }

  void encode_all(WordBatch& batch, ModelScratch& scratch) const override {
    scratch.lanes.start(batch.words);
    std::uint32_t flags = 0;
    for (std::size_t i = 0; i < batch.words.size(); ++i) {
      scratch.lanes.fill(i, [&](auto add) {
        flags |= for_each_symbol(batch.words[i], [&](TokenId id, std::size_t begin) {
          add(merges_.symbol_of(id), begin);
        });
      });
    }
    merges_.merge(scratch.lanes, batch);
    const bool checks_characters = (flags & kDoubtful) != 0;
    if (!checks_characters && !has_doubtful_piece(batch.tokens)) return;

    scratch.merged.swap(batch.tokens);
    batch.tokens.clear();
    for (std::size_t i = 0, begin = 0; i < batch.words.size(); ++i) {
      std::span<const WordToken> tokens(&scratch.merged[begin], batch.ends[i] - begin);
      if (has_doubtful_piece(tokens) ||
          (checks_characters && has_doubtful_character(batch.words[i]))) {
        encode_again(batch.words[i], scratch, scratch.tokens);
        tokens = scratch.tokens;
      }
      batch.tokens.append(tokens);
      begin = std::exchange(batch.ends[i], static_cast<std::uint32_t>(batch.tokens.size()));
    }
  }

 private:
  // Above the id in characters_.
  static constexpr std::uint32_t kStartsSymbol = 1U << 30U;
  static constexpr std::uint32_t kDoubtful = 1U << 31U;

  static void tables(auto& self, auto& archive) {
    archive(self.marker_, self.characters_, self.spaced_symbols_, self.merges_, self.is_doubtful_);
  }

  void flag(char32_t character, std::uint32_t flags) {
    characters_.set(character, characters_[character] | flags);
  }

  void add_characters(const PieceDefinition& definition) {
    characters_.set(0, kCodePointLimit, kNoToken);
    vocabulary().for_each([&](std::string_view piece, TokenId id) {
      if (!definition.is_text(id) || piece.size() != utf8::size_from_lead(piece[0])) return;
      characters_.set(utf8::at(piece, 0).code, id);
    });
    vocabulary().for_each([&](std::string_view piece, TokenId id) {
      if (!definition.is_text(id) || definition.types[id] == PieceType::kUserDefined) return;
      for (std::size_t i = 0; i < piece.size(); i += utf8::size_from_lead(piece[i])) {
        const char32_t code = utf8::at(piece, i).code;
        if (characters_[code] == kNoToken) flag(code, kDoubtful);
      }
    });
  }

  [[nodiscard]] std::vector<Merge> list_merges() const {
    std::vector<Merge> list;
    vocabulary().for_each([&](std::string_view piece, TokenId id) {
      if (mergeable(piece) != id) return;
      for (std::size_t at = 1; at < piece.size(); ++at) {
        if (utf8::is_continuation(piece[at])) continue;
        const TokenId left = mergeable(piece.substr(0, at));
        const TokenId right = left != kNoToken ? mergeable(piece.substr(at)) : kNoToken;
        if (right != kNoToken) list.push_back({left, right, id});
      }
    });
    std::ranges::stable_sort(list, {}, [this](const Merge& merge) {
      return std::pair(rank(merge.result), -std::ssize(text_of(merge.result)));
    });
    return list;
  }

  [[nodiscard]] std::string_view text_of(TokenId id) const noexcept {
    return *vocabulary().token(id);
  }

  // Whether pieces of one score, the longest first, are runs of a character that has no others, as
  // Llama's runs of spaces are. Merged from the left, a run is then single characters past its
  // latest piece, so its leftmost pair is also its longest: the list's order does the same.
  [[nodiscard]] bool are_all_runs(std::span<const TokenId> tied) const {
    const std::string_view longest = text_of(tied.front());
    const std::string_view character = longest.substr(0, utf8::size_from_lead(longest[0]));
    std::vector<TokenId> runs;
    for (std::string run(character); run.size() < 2 * longest.size();) {
      if (const TokenId id = mergeable(run.append(character)); id != kNoToken) runs.push_back(id);
    }
    return std::equal(tied.rbegin(), tied.rend(), runs.begin(), runs.end());
  }

  // Those that are unused or tied, and those that are made from such.
  void mark_doubtful_pieces(const PieceDefinition& definition, std::span<const Merge> list) {
    for (const PieceType type : definition.types)
      is_doubtful_.push_back(type == PieceType::kUnused ? 1 : 0);
    std::vector<TokenId> tied;
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (tied.empty() || tied.back() != list[i].result) tied.push_back(list[i].result);
      if (i + 1 < list.size() && rank(list[i + 1].result) == rank(tied.back())) continue;
      if (tied.size() > 1 && !are_all_runs(tied)) {
        for (const TokenId id : tied) is_doubtful_[id] = 1;
      }
      tied.clear();
    }
    std::vector<Merge> live;
    merges_.ranks().for_each([&](TokenId left, TokenId right, TokenId result) {
      live.push_back({merges_.id_of(left), merges_.id_of(right), merges_.id_of(result)});
    });
    std::ranges::sort(live, {},
                      [this](const Merge& merge) { return text_of(merge.result).size(); });
    for (const auto [left, right, result] : live) {
      if (is_doubtful_[left] != 0 || is_doubtful_[right] != 0) is_doubtful_[result] = 1;
    }
  }

  // The symbols are looked for with spaces, so a marker that the text itself has is doubtful.
  void add_symbols(const PieceDefinition& definition, char32_t space_marker) {
    characters_.set(U' ', characters_[space_marker]);
    std::vector<std::pair<std::string, TokenId>> symbols;
    vocabulary().for_each([&](std::string_view piece, TokenId id) {
      if (definition.types[id] != PieceType::kUserDefined || !definition.is_text(id)) return;
      std::string spaced;
      for (const char32_t code : utf8::to_code_points(piece)) {
        if (code == ' ' && space_marker != ' ') return;  // No text has it.
        if (code == space_marker && code != ' ') flag(code, kDoubtful);
        spaced += utf8::encode(code == space_marker ? U' ' : code);
      }
      flag(utf8::at(spaced, 0).code, kStartsSymbol);
      symbols.emplace_back(std::move(spaced), id);
    });
    std::vector<Trie::Entry> entries;
    entries.reserve(symbols.size());
    for (const auto& [spaced, id] : symbols) entries.push_back({spaced, id});
    spaced_symbols_ = Symbols(std::move(entries));
  }

  // Calls visit(id, begin) for what merging starts from. Returns the flags of the characters.
  template <typename Visit>
  std::uint32_t for_each_symbol(std::string_view word, Visit visit) const {
    std::uint32_t flags = 0;
    std::size_t unknown_end = SIZE_MAX;
    for (std::size_t i = 0; i < word.size();) {
      const utf8::Char c = utf8::at(word, i);
      std::size_t end = i + c.size;
      TokenId id = characters_[c.code];
      if (id > kNoToken) [[unlikely]] {
        flags |= id;
        const auto symbol =
            (id & kStartsSymbol) != 0 ? spaced_symbols_.match(word.substr(i)) : Trie::Match{};
        id = symbol.size > 0 ? symbol.value : id & kIdLimit;
        end = std::max(end, i + symbol.size);
      }
      if (id != kNoToken) {
        visit(id, i);
      } else if (falls_back()) {
        for (; i < end; ++i) visit(byte_tokens()[word[i]], i);
      } else if (std::exchange(unknown_end, end) != i) {
        visit(unknown(), i);
      }
      i = end;
    }
    return flags;
  }

  void split(std::string_view word, Buffer<WordToken>& tokens) const {
    for_each_symbol(word, [&](TokenId id, std::size_t begin) {
      if (begin > 0) tokens.back().span.end = static_cast<std::uint32_t>(begin);
      tokens.push_back({id, Span::of(begin, word.size())});
    });
  }

  [[nodiscard]] bool has_doubtful_piece(std::span<const WordToken> tokens) const noexcept {
    return std::ranges::any_of(
        tokens, [this](const WordToken& token) { return is_doubtful_[token.id] != 0; });
  }
  [[nodiscard]] bool has_doubtful_character(std::string_view word) const noexcept {
    for (std::size_t i = 0; i < word.size(); i += utf8::size_from_lead(word[i])) {
      if ((characters_[utf8::at(word, i).code] & kDoubtful) != 0) return true;
    }
    return false;
  }

  // Replaces `tokens`.
  void encode_again(std::string_view word, ModelScratch& scratch, Buffer<WordToken>& tokens) const {
    std::string marked;
    for (const char byte : word) marked += byte == ' ' ? marker_ : std::string_view(&byte, 1);
    tokens.clear();
    PieceBpe::encode(marked, scratch, tokens);
    std::size_t in_word = 0;
    std::size_t in_marked = 0;
    for (WordToken& token : tokens) {
      const std::size_t begin = in_word;
      while (in_marked < token.span.end) in_marked += word[in_word++] == ' ' ? marker_.size() : 1;
      token.span = Span::of(begin, in_word);
    }
  }

  std::string marker_;
  CodePointMap<std::uint32_t> characters_;
  Symbols spaced_symbols_;
  LiveMerges merges_;
  std::vector<std::uint8_t> is_doubtful_;  // By id.
};

}  // namespace

bool can_take_spaces(const PieceDefinition& definition, char32_t space_marker) {
  // Listing a piece's merges takes time in the square of its size.
  constexpr std::size_t kLongestPiece = 512;
  bool fits = space_marker == ' ' || definition.knows(space_marker);
  definition.pieces.for_each([&](std::string_view piece, TokenId id) {
    if (!definition.is_text(id) || definition.types[id] == PieceType::kUserDefined) return;
    // A list could merge the token of a byte as if the text spelled its name.
    const bool is_byte = definition.byte_fallback && ByteTokens::byte_of(piece);
    fits = fits && piece.size() <= kLongestPiece && !is_byte;
  });
  return fits;
}

ModelPtr make_spaced_piece_bpe(const PieceDefinition& definition, char32_t space_marker,
                               Kernel kernel) {
  return std::make_unique<SpacedPieceBpe>(definition, space_marker, kernel);
}

ModelPtr restore_spaced_piece_bpe(Vocabulary vocabulary, TableReader& in, Kernel kernel) {
  return std::make_unique<SpacedPieceBpe>(std::move(vocabulary), in, kernel);
}

}  // namespace tokserve::tokenizers

#include "tokenizers/encoding/filtered_words.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tokenizers/encoding/word_placement.hpp"
#include "tokenizers/models/byte_tokens.hpp"

namespace tokserve::tokenizers {
namespace {

// Spells a control token's string with the model's other tokens, the longest first.
class Respeller {
 public:
  Respeller(const TokenModel& model, const ControlTokens& control) noexcept
      : model_(model), control_(control) {}

  [[nodiscard]] std::vector<WordToken> respell(std::string_view text, bool starts_word) {
    std::vector<WordToken> tokens;
    for (std::size_t begin = 0; begin < text.size(); begin = tokens.back().span.end) {
      const bool is_first = starts_word && begin == 0;
      if (const auto token = longest_piece(text, begin, is_first)) {
        tokens.push_back(*token);
      } else {
        add_character(text, begin, is_first, tokens);
      }
    }
    return tokens;
  }

 private:
  [[nodiscard]] std::optional<WordToken> longest_piece(std::string_view text, std::size_t begin,
                                                       bool is_first) const {
    // An unknown token can stand for a text of any length.
    constexpr std::size_t kLongestPiece = 64;
    for (std::size_t end = std::min(text.size(), begin + kLongestPiece); end > begin; --end) {
      if (end < text.size() && utf8::is_continuation(text[end])) continue;
      const auto id = model_.find_piece(text.substr(begin, end - begin), is_first);
      if (id && !control_.contains(*id)) return WordToken{*id, Span::of(begin, end)};
    }
    return std::nullopt;
  }

  void add_character(std::string_view text, std::size_t begin, bool is_first,
                     std::vector<WordToken>& tokens) {
    const std::string_view character = text.substr(begin, utf8::size_from_lead(text[begin]));
    const Span span = Span::of(begin, begin + character.size());
    if (!bytes_) bytes_.emplace(model_.vocabulary(), /*falls_back=*/true);
    const std::optional<TokenId> unknown = model_.unknown_id();
    if (bytes_->cover(character)) {
      for (const char byte : character) tokens.push_back({(*bytes_)[byte], span});
    } else if (!unknown) {
      // A control token of one character is then the only way to write that character.
      tokens.push_back(
          {TokenModel::unknown_or_throw(model_.find_piece(character, is_first)), span});
    } else if (!tokens.empty() && tokens.back().id == *unknown) {
      tokens.back().span.end = span.end;
    } else {
      tokens.push_back({*unknown, span});
    }
  }

  const TokenModel& model_;
  const ControlTokens& control_;
  std::optional<ByteTokens> bytes_;
};

class FilteredWordEncoder {
 public:
  FilteredWordEncoder(const EncodeContext& context, const ControlFilter& filter) noexcept
      : context_(context),
        placing_(context),
        filter_(filter),
        model_(*context.pipeline.model),
        respeller_(model_, filter.tokens) {
    placing_.tracks = true;
  }

  // Returns the number of pieces that the word stages make.
  std::uint32_t append(const TextView& word, std::uint32_t word_id) {
    Tokens& tokens = context_.tokens;
    const std::size_t first_index = tokens.size();
    std::vector<Tokens::Spelling> earlier = std::exchange(tokens.spellings, {});
    const std::uint32_t pieces = place_word(placing_, word.bytes);
    // Their indexes hold only until a token is respelled.
    std::vector<Tokens::Spelling> spellings = std::exchange(tokens.spellings, std::move(earlier));
    auto spelling = spellings.begin();

    const std::span<const PlacedToken> placed = context_.workspace.placed_tokens;
    for (std::size_t i = 0; i < placed.size(); ++i) {
      const PlacedToken& token = placed[i];
      const TextView text = word.slice(whole_characters(word.bytes, token));
      const bool is_spelled = spelling != spellings.end() && spelling->index == first_index + i;
      if (is_forged(token.id, text)) {
        const bool starts_word = i == 0 || placed[i - 1].word != token.word;
        append_respelled(token.id, text, starts_word, word_id + token.word);
      } else {
        if (is_spelled) tokens.spellings.push_back({tokens.size(), std::move(spelling->text)});
        add(token.id, {word.origin(token.first_byte), word.origin(token.last_byte)},
            word_id + token.word);
      }
      if (is_spelled) ++spelling;
    }
    return pieces;
  }

 private:
  static Span whole_characters(std::string_view word, const PlacedToken& token) noexcept {
    Span span{token.first_byte, std::max(token.first_byte, token.last_byte) + 1};
    while (span.begin > 0 && utf8::is_continuation(word[span.begin])) --span.begin;
    while (span.end < word.size() && utf8::is_continuation(word[span.end])) ++span.end;
    return span;
  }

  [[nodiscard]] bool is_forged(TokenId id, const TextView& text) const {
    if (filter_.permits(id, text)) return false;
    // The unknown token and the tokens of bytes mostly stand in for text that does not spell them.
    const std::string_view token = model_.vocabulary().token(id).value_or("");
    const bool is_stand_in = id == model_.unknown_id() || token.starts_with("<0x");
    return !is_stand_in || text.bytes.find(token) != std::string_view::npos;
  }

  void append_respelled(TokenId id, const TextView& text, bool starts_word, std::uint32_t word_id) {
    // The vocabulary's string is in the model's own alphabet, which the text may not be yet.
    const std::string_view string =
        id == model_.unknown_id() ? text.bytes : model_.vocabulary().token(id).value_or("");
    for (const auto [piece, span] : respeller_.respell(string, starts_word)) {
      if (context_.spells && piece == model_.id_spelled_by_text()) {
        context_.tokens.spellings.push_back(
            {context_.tokens.size(), std::string(string.substr(span.begin, span.size()))});
      }
      const Span place = string == text.bytes ? span : Span::of(0, text.size());
      add(piece, {text.origin(place.begin), text.origin(place.end - 1)}, word_id);
    }
  }

  void add(TokenId id, Offset origins, std::uint32_t word_id) {
    context_.tokens.ids.push_back(id);
    context_.label_token(origins);
    if (!context_.tracks) return;
    context_.tokens.offsets.push_back(origins);
    context_.tokens.word_ids.push_back(word_id);
  }

  const EncodeContext& context_;
  EncodeContext placing_;  // The filter needs each token's place, even where the caller does not.
  const ControlFilter& filter_;
  const TokenModel& model_;
  Respeller respeller_;
};

}  // namespace

std::uint32_t append_filtered_words(const EncodeContext& context, const ControlFilter& filter,
                                    const TextView& text, std::span<const Span> words,
                                    std::uint32_t word_id, bool are_parts) {
  FilteredWordEncoder encoder(context, filter);
  for (const Span word : words) {
    const std::uint32_t pieces = encoder.append(text.slice(word), word_id);
    if (!are_parts) word_id += pieces;
  }
  return word_id + (are_parts ? 1 : 0);
}

}  // namespace tokserve::tokenizers

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tokenizers/added_tokens/added_token.hpp"
#include "tokenizers/decoders/llama_cpp_decoder.hpp"
#include "tokenizers/decoders/piece_decoder.hpp"
#include "tokenizers/encoding/options.hpp"
#include "tokenizers/encoding/text_limits.hpp"
#include "tokenizers/model_config.hpp"
#include "tokenizers/models/bpe.hpp"
#include "tokenizers/models/piece_definition.hpp"
#include "tokenizers/models/unigram.hpp"
#include "tokenizers/normalizers/piece_rules.hpp"
#include "tokenizers/normalizers/unicode_form.hpp"
#include "tokenizers/patterns/regex_syntax.hpp"
#include "tokenizers/post_processors/post_processor.hpp"
#include "tokenizers/pre_tokenizers/split.hpp"

// What a tokenizer does, as plain data. A reader in formats/ fills it, the config files are laid
// over it, and compile/ builds the stages from it. Components and their fields mean what they do in
// Hugging Face's tokenizers, or in SentencePiece if they are named for it. All but the model is
// stored, so a change here raises kTablesVersion.
namespace tokserve::tokenizers {
namespace spec {

struct SearchPattern {
  std::string text;
  bool is_regex = false;
  std::string place = {};  // Where a file has it, for the message if it cannot be used.
  RegexSyntax syntax = RegexSyntax::kOniguruma;

  [[nodiscard]] bool is_one_space() const noexcept { return !is_regex && text == " "; }
};

// The components of one stage, in their order. Nested sequences are flattened.
template <typename Step>
struct Steps {
  std::vector<Step> steps;
  // In a Sequence, the number of steps that its first element comes to.
  std::optional<std::size_t> first_of_sequence = {};

  // The component that is the whole stage, in no Sequence. Only such a one takes settings from a
  // config file or a request.
  template <typename Component>
  [[nodiscard]] Component* alone() noexcept {
    return is_single() ? std::get_if<Component>(steps.data()) : nullptr;
  }
  [[nodiscard]] bool is_single() const noexcept { return !first_of_sequence && steps.size() == 1; }

  // The first component of a type, or null.
  template <typename Component>
  [[nodiscard]] const Component* find() const noexcept {
    for (const Step& step : steps) {
      if (const auto* found = std::get_if<Component>(&step)) return found;
    }
    return nullptr;
  }
};

// Normalizers.

struct BertNormalizer {
  bool clean_text = true;
  bool handle_chinese_chars = true;
  std::optional<bool> strip_accents;  // Without a value it goes by `lowercase`.
  bool lowercase = true;
};
struct Lowercase {};
struct StripAccents {};
struct Nmt {};
struct ByteLevelNormalizer {};
struct Strip {
  bool left = true;
  bool right = true;
};
struct Prepend {
  std::string prefix;
};
struct Replace {  // Also a decoder.
  SearchPattern pattern;
  std::string content;
};
struct Precompiled {
  std::string charsmap;  // SentencePiece's bytes.
  std::string place;     // As in SearchPattern.
};
using SentencePieceNormalizer = PieceRules;  // Also a decoder, as SentencePiece's denormalizer.
struct LlamaCppBertNormalizer {
  bool lowercase = true;
  bool strip_accents = true;
};

using Normalizer = std::variant<UnicodeForm, BertNormalizer, Lowercase, StripAccents, Nmt,
                                ByteLevelNormalizer, Strip, Prepend, Replace, Precompiled,
                                SentencePieceNormalizer, LlamaCppBertNormalizer>;

// Pre-tokenizers.

enum class PrependScheme : std::uint8_t { kAlways, kFirst, kNever };

struct ByteLevel {
  bool add_prefix_space = false;
  bool use_regex = true;
};
struct Metaspace {  // Also a decoder.
  char32_t replacement = U'▁';
  PrependScheme prepend_scheme = PrependScheme::kAlways;
  bool split = true;
};
struct Split {
  SearchPattern pattern;
  SplitBehavior behavior = SplitBehavior::kIsolated;
  bool invert = false;
};
struct BertPreTokenizer {};
struct Whitespace {};
struct WhitespaceSplit {};
struct CharDelimiterSplit {
  char32_t delimiter = ' ';
};
struct Punctuation {
  SplitBehavior behavior = SplitBehavior::kIsolated;
};
struct Digits {
  bool individual_digits = false;
};
struct UnicodeScripts {};
struct FixedLength {
  std::size_t length = 5;  // 1 or more.
};
// Drops the whitespace at the ends of each piece, and makes one space of each run within it. That
// space is left out before `marker`.
struct CollapseWhitespace {
  char32_t marker = U'▁';
  bool keeps_start_of_text = false;  // A run there is taken for one within the piece.
};
struct LlamaCppBertPreTokenizer {};

using PreTokenizer =
    std::variant<ByteLevel, Metaspace, Split, BertPreTokenizer, Whitespace, WhitespaceSplit,
                 CharDelimiterSplit, Punctuation, Digits, UnicodeScripts, FixedLength,
                 CollapseWhitespace, LlamaCppBertPreTokenizer>;

// Models.

struct WordPiece {
  Vocabulary vocabulary;
  std::string unknown;
  std::string continuing_prefix = "##";
  std::size_t max_word_characters = 100;
  std::string starting_prefix = {};  // Each word is read as if this stood before it.
};
struct WordLevel {
  Vocabulary vocabulary;
  std::string unknown;
};

using Model = std::variant<BpeDefinition, UnigramDefinition, WordPiece, WordLevel, PieceDefinition>;

[[nodiscard]] inline const Vocabulary& vocabulary_of(const Model& model) {
  return std::visit(
      [](const auto& one) -> const Vocabulary& {
        if constexpr (requires { one.pieces; }) {
          return one.pieces;
        } else {
          return one.vocabulary;
        }
      },
      model);
}

// Decoders.

struct JoinWithSpaces {};
struct ByteLevelDecoder {};
struct ByteFallback {};
struct Fuse {};
struct BpeDecoder {
  std::string suffix;
};
struct WordPieceDecoder {
  std::string prefix = "##";
  bool cleanup = true;
};
struct Ctc {
  std::string pad_token;
  std::string word_delimiter_token;
  bool cleanup = true;
};
struct StripDecoder {
  char32_t content = ' ';
  std::size_t start = 0;
  std::size_t stop = 0;
};
using SentencePieceDecoder = PieceDecoding;

using Decoder = std::variant<JoinWithSpaces, ByteLevelDecoder, ByteFallback, Fuse, BpeDecoder,
                             WordPieceDecoder, Ctc, StripDecoder, Replace, Metaspace,
                             SentencePieceDecoder, SentencePieceNormalizer, LlamaCppDecoder>;

// How the tokenizer's own file says to call it. The config files come first.
struct Defaults {
  std::optional<Side> truncation_side;
  std::optional<Side> padding_side;
  std::string pad_token;  // Empty if it names none.
  bool split_special_tokens = false;
  std::vector<ModelConfig::NamedToken> named_tokens = {};
  std::vector<std::string> symbols = {};  // As in ModelConfig.
};

// All but the model. It is small, and quick to compile.
struct Components {
  std::vector<AddedToken> added_tokens;  // With the ids that the file declares.
  Steps<Normalizer> normalizers;
  Steps<PreTokenizer> pre_tokenizers;
  std::vector<PostProcessorStep> post_processors;
  std::vector<Decoder> decoders;
  Defaults defaults;
  TextLimits text_limits = {};
  TokenSearch token_search = TokenSearch::kLeftmost;
};

}  // namespace spec

struct TokenizerSpec {
  spec::Model model;  // It is large: move it.
  spec::Components components;
};

}  // namespace tokserve::tokenizers

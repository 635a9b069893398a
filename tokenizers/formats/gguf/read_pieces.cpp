// The two types of vocabulary that come from SentencePiece. llama.cpp runs them a little otherwise,
// so the pieces are given the types that make SentencePiece do the same.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/messages.hpp"
#include "base/utf8.hpp"
#include "tokenizers/formats/gguf/models.hpp"
#include "tokenizers/formats/sentencepiece/piece_spec.hpp"
#include "tokenizers/normalizers/charsmap.hpp"

namespace tokserve::tokenizers::gguf {
namespace {

PieceDefinition read_pieces(const Metadata& metadata, TokenList tokens) {
  PieceDefinition pieces;
  pieces.scores =
      metadata.floats("tokenizer.ggml.scores").value_or(std::vector<float>(tokens.size()));
  if (pieces.scores.size() < tokens.size())
    throw LoadError("tokenizer.ggml.scores is shorter than tokenizer.ggml.tokens");
  pieces.scores.resize(tokens.size());
  for (float& score : pieces.scores) {
    if (!std::isfinite(score)) throw LoadError("tokenizer.ggml.scores has one that is no number");
    score += 0.0F;  // -0 ties with 0.
  }
  pieces.pieces = std::move(tokens.vocabulary);
  pieces.types = std::move(tokens.types);
  return pieces;
}

// llama.cpp leaves even the start of a user-defined token unnormalized.
void keep_starts_of(std::string_view token, std::vector<std::string>& symbols) {
  constexpr std::size_t kMostBytes = 256;
  if (!utf8::is_ascii(token) || token.size() > kMostBytes) {
    throw LoadError("its user-defined token " + in_quotes(token) +
                    " is not short and in ASCII, which Unigram does not support");
  }
  constexpr std::size_t kMostStarts = std::size_t{128} << 10U;
  if (symbols.size() + token.size() > kMostStarts) {
    throw LoadError("its user-defined tokens have over 128 KiB, which Unigram does not support");
  }
  for (std::size_t size = 1; size <= token.size(); ++size)
    symbols.emplace_back(token.substr(0, size));
}

// Only normal pieces set the score of the unknown one, but unused ones are searched too.
void retype_for_unigram(PieceDefinition& pieces, std::vector<std::string>& symbols) {
  float lowest = std::numeric_limits<float>::max();
  pieces.pieces.for_each([&](std::string_view piece, TokenId id) {
    PieceType& type = pieces.types[id];
    if (type == PieceType::kNormal) lowest = std::min(lowest, pieces.scores[id]);
    if (type == PieceType::kUserDefined) {
      pieces.scores[id] = 0;
      keep_starts_of(piece, symbols);
    }
    const bool is_searched =
        type == PieceType::kNormal || type == PieceType::kUserDefined || type == PieceType::kUnused;
    type = is_searched ? PieceType::kNormal : PieceType::kControl;
  });
  pieces.unknown_score = lowest - 10;
  std::ranges::sort(symbols);
  symbols.erase(std::ranges::unique(symbols).begin(), symbols.end());
}

spec::Replace replace_regex(std::string regex, std::string content) {
  return {{std::move(regex), /*is_regex=*/true}, std::move(content)};
}

}  // namespace

TokenizerSpec read_spm(const Metadata& metadata, const Settings& settings, TokenList tokens) {
  PieceDefinition pieces = read_pieces(metadata, std::move(tokens));
  pieces.algorithm = PieceDefinition::Algorithm::kBpe;
  pieces.byte_fallback = pieces.pieces.find("<0x80>").has_value();
  // Merging may make a token of any type.
  for (PieceType& type : pieces.types) {
    if (type != PieceType::kByte && (pieces.byte_fallback || type != PieceType::kUnknown))
      type = PieceType::kNormal;
  }
  TokenizerSpec read = spec_of_pieces(
      std::move(pieces),
      {.add_dummy_prefix = settings.adds_space_prefix, .remove_extra_whitespaces = false});
  if (settings.adds_space_prefix && settings.prefixes_only_start) {
    read.components.normalizers = {};
    read.components.pre_tokenizers.steps = {
        spec::Metaspace{U'▁', spec::PrependScheme::kFirst, /*split=*/false}};
  }
  return read;
}

TokenizerSpec read_ugm(const Metadata& metadata, const Settings& settings, TokenList tokens) {
  if (metadata.boolean("tokenizer.ggml.normalizer.nfc") == true)
    throw LoadError("tokenizer.ggml.normalizer.nfc is not supported");
  if (!settings.unknown) throw LoadError("it has no tokenizer.ggml.unknown_token_id");
  PieceDefinition pieces = read_pieces(metadata, std::move(tokens));
  pieces.algorithm = PieceDefinition::Algorithm::kUnigramInDoubles;
  spec::SentencePieceNormalizer rules;
  rules.charsmap = metadata.bytes("tokenizer.ggml.precompiled_charsmap").value_or("");
  retype_for_unigram(pieces, rules.symbols);
  pieces.types[*settings.unknown] = PieceType::kUnknown;

  // Where it removes extra spaces, llama.cpp puts one before every word. SentencePiece does the
  // same, but it would also remove a ▁ at the end if the map left one.
  const bool merges_spaces =
      metadata.boolean("tokenizer.ggml.remove_extra_whitespaces").value_or(false);
  const bool is_as_sentencepiece =
      merges_spaces && !rules.charsmap.empty() && Charsmap(rules.charsmap).find("▁") == " ";
  rules.add_dummy_prefix = rules.remove_extra_whitespaces = is_as_sentencepiece;
  TokenizerSpec read = spec_of_pieces(std::move(pieces), std::move(rules));
  std::vector<spec::Normalizer>& steps = read.components.normalizers.steps;
  if (merges_spaces && !is_as_sentencepiece) {
    steps.emplace_back(replace_regex(R"(\A +| +\z| +(?= ))", ""));
    steps.emplace_back(spec::Prepend{" "});
  } else if (!merges_spaces && settings.adds_space_prefix) {
    steps.emplace_back(replace_regex(R"(\A(?= *+[^ ]))", " "));  // Not before spaces alone.
  }
  return read;
}

}  // namespace tokserve::tokenizers::gguf

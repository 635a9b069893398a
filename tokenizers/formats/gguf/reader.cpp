#include "tokenizers/formats/gguf/reader.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/gguf/models.hpp"

namespace tokserve::tokenizers {
namespace gguf {
namespace {

// A pair is laid out as llama.cpp's server does it for reranking.
TemplateStep template_of(const Settings& settings, const TokenList& tokens) {
  const bool is_bert = settings.type == VocabularyType::kWpm;
  const auto piece_if = [&](bool is_added, std::optional<TokenId> id, std::string_view role) {
    if (!is_added) return TemplatePiece();
    if (!id) throw LoadError("it has no tokenizer.ggml." + std::string(role) + "_token_id to add");
    TemplatePiece piece(1);
    piece[0].id = *id;
    piece[0].token = tokens.text(*id);
    return piece;
  };
  const auto text = [](std::size_t input) {
    TemplatePiece piece(1);
    piece[0].input = input;
    return piece;
  };
  const TemplatePiece start = piece_if(is_bert || settings.adds_bos, settings.bos, "bos");
  const TemplatePiece end = is_bert ? piece_if(true, settings.separator, "seperator")
                                    : piece_if(settings.adds_eos, settings.eos, "eos");
  const TemplatePiece between = piece_if(!is_bert && settings.adds_separator && settings.separator,
                                         settings.separator, "seperator");
  TemplateStep step{{start, text(0), end}, {start, text(0), end, between, text(1), end}};
  if (is_bert) step.pair[4][0].type_id = step.pair[5][0].type_id = 1;
  std::erase_if(step.single, [](const TemplatePiece& piece) { return piece.empty(); });
  std::erase_if(step.pair, [](const TemplatePiece& piece) { return piece.empty(); });
  return step;
}

LlamaCppDecoder decoder_of(const Settings& settings, const TokenList& tokens) {
  using enum LlamaCppDecoder::Reading;
  LlamaCppDecoder decoder;
  const bool is_byte_level = settings.type == VocabularyType::kBpe &&
                             !settings.pre_tokenizer.has(PreTokenizerType::kMarksSpaces);
  decoder.usual = is_byte_level ? kByteLevel : kSpaced;
  for (TokenId id = 0; id < tokens.size(); ++id) {
    if (tokens.is_added(id)) {
      decoder.exceptions.push_back({std::string(tokens.text(id)), kVerbatim});
    } else if (tokens.types[id] != PieceType::kNormal) {
      decoder.exceptions.push_back(
          {std::string(tokens.text(id)), tokens.types[id] == PieceType::kByte ? kByte : kNothing});
    }
  }
  if (settings.adds_space_prefix) decoder.trim = LlamaCppDecoder::Trim::kFirstEvenIfSkipped;
  if (settings.prefixes_only_start) decoder.trim = LlamaCppDecoder::Trim::kFirstKept;
  decoder.cleans_spaces = settings.cleans_spaces;
  return decoder;
}

TokenizerSpec read_by_type(const Metadata& metadata, const Settings& settings, TokenList tokens) {
  switch (settings.type) {
    case VocabularyType::kSpm: return read_spm(metadata, settings, std::move(tokens));
    case VocabularyType::kBpe: return read_bpe(metadata, settings, std::move(tokens));
    case VocabularyType::kWpm: return read_wpm(metadata, settings, std::move(tokens));
    default: return read_ugm(metadata, settings, std::move(tokens));
  }
}

TokenizerSpec spec_of(const Metadata& metadata) {
  const Settings settings = read_settings(metadata);
  TokenList tokens = read_token_list(metadata);
  std::vector<AddedToken> added = read_added_tokens(metadata, tokens);
  TemplateStep layout = template_of(settings, tokens);
  LlamaCppDecoder decoder = decoder_of(settings, tokens);

  TokenizerSpec read = read_by_type(metadata, settings, std::move(tokens));
  read.components.added_tokens = std::move(added);
  read.components.token_search = TokenSearch::kLongestFirst;
  read.components.post_processors.emplace_back(std::move(layout));
  read.components.decoders.emplace_back(std::move(decoder));
  return read;
}

}  // namespace
}  // namespace gguf

bool is_gguf_file(const ModelFiles& files) { return gguf::is_gguf(files.tokenizer.content); }

TokenizerSpec read_gguf(const ModelFiles& files) {
  return in_file(files.tokenizer,
                 [&] { return gguf::spec_of(gguf::Metadata(files.tokenizer.content)); });
}

}  // namespace tokserve::tokenizers

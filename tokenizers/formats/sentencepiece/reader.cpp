#include "tokenizers/formats/sentencepiece/reader.hpp"

#include <string>
#include <string_view>
#include <utility>

#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/sentencepiece/class_spec.hpp"
#include "tokenizers/formats/sentencepiece/model_proto.hpp"
#include "tokenizers/formats/sentencepiece/piece_class.hpp"
#include "tokenizers/formats/sentencepiece/piece_spec.hpp"

namespace tokserve::tokenizers {
namespace {

spec::SentencePieceDecoder piece_decoder_of(const ModelProto& model) {
  using enum PieceDecoding::Strips;
  const PieceDefinition& pieces = model.pieces;
  spec::SentencePieceDecoder decoder{.unknown_surface = model.unk_surface,
                                     .byte_fallback = pieces.byte_fallback};
  if (model.normalizer.add_dummy_prefix) decoder.strips = kFirst;
  if (model.normalizer.remove_extra_whitespaces) decoder.strips = kUntilText;
  pieces.pieces.for_each([&](std::string_view piece, TokenId id) {
    if (pieces.types[id] == PieceType::kControl) decoder.control.emplace_back(piece);
    if (pieces.types[id] == PieceType::kUnknown) decoder.unknown = piece;
  });
  return decoder;
}

spec::Defaults defaults_of_model_alone(const ModelProto& model) {
  spec::Defaults defaults;
  // SentencePiece never finds a control piece in a text, so a request has to ask for that.
  defaults.split_special_tokens = true;
  const PieceDefinition& pieces = model.pieces;
  const auto name_if_control = [&](const char* role, const std::string& piece) {
    const auto id = pieces.pieces.find(piece);
    if (id && pieces.types[*id] == PieceType::kControl)
      defaults.named_tokens.push_back({role, piece});
  };
  name_if_control("bos_token", model.bos_piece);
  name_if_control("eos_token", model.eos_piece);
  name_if_control("pad_token", model.pad_piece);
  if (const auto id = pieces.unknown())
    defaults.named_tokens.push_back({"unk_token", std::string(*pieces.pieces.token(*id))});
  pieces.pieces.for_each([&](std::string_view piece, TokenId id) {
    if (pieces.types[id] == PieceType::kUserDefined) defaults.symbols.emplace_back(piece);
  });
  return defaults;
}

TokenizerSpec spec_of_model_alone(ModelProto model) {
  spec::SentencePieceDecoder decoder = piece_decoder_of(model);
  spec::Defaults defaults = defaults_of_model_alone(model);
  TokenizerSpec read = spec_of_pieces(std::move(model.pieces), std::move(model.normalizer));
  spec::Components& components = read.components;
  components.defaults = std::move(defaults);
  for (const std::string& piece : decoder.control) {
    AddedToken& token = components.added_tokens.emplace_back();
    token.content = piece;
    token.special = true;
  }
  components.decoders.emplace_back(std::move(decoder));
  if (!model.denormalizer.charsmap.empty()) {
    components.decoders.emplace_back(model.denormalizer);
    if (model.denormalizer.escape_whitespaces)
      components.decoders.emplace_back(spec::Replace{{" "}, "▁"});
  }
  return read;
}

}  // namespace

bool is_sentencepiece(const ModelFiles& files) {
  return starts_like_model_proto(files.tokenizer.content);
}

TokenizerSpec read_sentencepiece(const ModelFiles& files) {
  ModelProto model =
      in_file(files.tokenizer, [&] { return read_model_proto(files.tokenizer.content); });
  const auto of_class = read_piece_class(files, model);
  return in_file(files.tokenizer, [&] {
    return of_class ? spec_of_class(*of_class, model) : spec_of_model_alone(std::move(model));
  });
}

void configure_sentencepiece(ModelFiles& files) {
  const ModelProto model =
      in_file(files.tokenizer, [&] { return skim_model_proto(files.tokenizer.content); });
  if (auto of_class = read_piece_class(files, model)) {
    std::string name = (files.tokenizer_config ? *files.tokenizer_config : files.tokenizer).name;
    files.tokenizer_config = {std::move(name), std::move(of_class->arguments.tokenizer_config)};
  }
  // A class has taken these in, and without one they mean nothing.
  files.special_tokens_map.reset();
  files.added_tokens.reset();
}

}  // namespace tokserve::tokenizers

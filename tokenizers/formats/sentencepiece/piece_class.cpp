#include "tokenizers/formats/sentencepiece/piece_class.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <sstream>
#include <string_view>
#include <utility>

#include "base/messages.hpp"
#include "tokenizers/formats/config_files.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/formats/tokenizer_class.hpp"
#include "tokenizers/formats/vocabulary_files/known_class.hpp"

namespace tokserve::tokenizers {
namespace {

using PieceKind = PieceClass::Kind;

constexpr auto kPieceClasses = std::to_array<std::pair<std::string_view, PieceKind>>({
    {kGenericClass, PieceKind::kGeneric},
    {"LlamaTokenizer", PieceKind::kLlama},
    {"GemmaTokenizer", PieceKind::kGemma},
    {"T5Tokenizer", PieceKind::kT5},
    {"XLMRobertaTokenizer", PieceKind::kXlmRoberta},
    {"CamembertTokenizer", PieceKind::kCamembert},
    {"AlbertTokenizer", PieceKind::kAlbert},
    {"DebertaV2Tokenizer", PieceKind::kDebertaV2},
    {"XLNetTokenizer", PieceKind::kXlNet},
    {"MBartTokenizer", PieceKind::kMBart},
    {"MBart50Tokenizer", PieceKind::kMBart50},
    {"NllbTokenizer", PieceKind::kNllb},
});

ModelFiles configs_as_found(const ModelFiles& files) {
  const auto found = [&files](std::string_view name) {
    const ModelFile* const file = files.find(name);
    return file != nullptr ? std::optional(*file) : std::nullopt;
  };
  return {.tokenizer = {},
          .tokenizer_config = found("tokenizer_config.json"),
          .special_tokens_map = found("special_tokens_map.json"),
          .config = found("config.json"),
          .added_tokens = found("added_tokens.json")};
}

PieceClass choose_piece_class(const ClassNames& names) {
  if (names.tokenizer_class.empty() && names.model_type.empty()) {
    throw NeedsConversion(
        "neither a tokenizer_class in tokenizer_config.json nor a model_type in config.json says "
        "what kind of model it is");
  }
  PieceClass chosen;
  chosen.name = class_in_version_5(names);
  if (chosen.name == "TokenizersBackend") chosen.name = kGenericClass;
  for (const auto& [name, kind] : kPieceClasses) {
    chosen.kind = kind;
    if (name == chosen.name) return chosen;
  }
  throw NeedsConversion((chosen.name.empty()
                             ? "the class for its model_type " + in_quotes(names.model_type)
                             : "its tokenizer class " + in_quotes(chosen.name)) +
                        " is not one that can be built from a SentencePiece model");
}

// In the order of their ids, which is from the highest number down.
std::vector<std::string> extra_id_pieces(const std::optional<ModelFile>& config) {
  const std::uint64_t count = !config ? read_extra_ids({}) : in_file(*config, [&] {
    return read_extra_ids(JsonDocument(config->content).root()["extra_ids"]);
  });
  std::vector<std::string> pieces;
  pieces.reserve(count);
  for (std::uint64_t n = count; n-- > 0;) pieces.push_back("<extra_id_" + std::to_string(n) + ">");
  return pieces;
}

std::vector<std::string> language_pieces(const ClassTraits& traits) {
  std::istringstream words{std::string(traits.listed)};
  return {std::istream_iterator<std::string>(words), {}};
}

// The control and user-defined pieces become added tokens, with those that the class appends.
std::vector<AddedToken> tokens_listed_by(const PieceClass& chosen, const PieceDefinition& pieces) {
  std::vector<AddedToken> listed;
  const auto add = [&listed](std::string_view content, bool is_special) {
    AddedToken& token = listed.emplace_back();
    token.content = content;
    token.special = is_special;
  };
  pieces.pieces.for_each([&](std::string_view piece, TokenId id) {
    const PieceType type = pieces.types[id];
    if (type == PieceType::kControl || type == PieceType::kUserDefined)
      add(piece, type == PieceType::kControl);
  });
  const auto is_extra_id = [](const AddedToken& token) {
    return token.content.find("<extra_id_") != std::string::npos;
  };
  if (chosen.kind != PieceKind::kT5 || std::ranges::none_of(listed, is_extra_id)) {
    for (const std::string& piece : chosen.appended_pieces) add(piece, true);
  }
  return listed;
}

ClassDefaults defaults_of_piece_class(const PieceClass& chosen, const ClassTraits& traits,
                                      const ModelProto& model) {
  using enum PieceClass::Kind;
  ClassDefaults defaults{.tokens = traits.tokens,
                         .listed = tokens_listed_by(chosen, model.pieces),
                         .pads_left = traits.has(ClassTraits::kPadsLeft),
                         .returns_type_ids = traits.has(ClassTraits::kReturnsTypeIds),
                         .strips_before_mask = traits.has(ClassTraits::kStripsBeforeMask),
                         .normalizes_mask = chosen.kind == kNllb,
                         .takes_list_beside_null = chosen.kind == kNllb};
  if (chosen.kind == kGeneric) {
    const auto if_trained = [](std::int32_t id, std::string_view piece) {
      return id >= 0 ? piece : "";
    };
    defaults.tokens = {if_trained(model.bos_id, model.bos_piece),
                       if_trained(model.eos_id, model.eos_piece),
                       if_trained(model.unk_id, model.unk_piece)};
  }
  return defaults;
}

}  // namespace

std::optional<PieceClass> read_piece_class(const ModelFiles& files, const ModelProto& model) {
  const ModelFiles configs = configs_as_found(files);
  const ClassNames names = read_class_names(configs);
  if (!configs.tokenizer_config && names.tokenizer_class.empty() && names.model_type.empty())
    return std::nullopt;
  try {
    PieceClass chosen = choose_piece_class(names);
    const ClassTraits& traits = *traits_in_version_5(chosen.name);
    if (chosen.kind == PieceKind::kT5)
      chosen.appended_pieces = extra_id_pieces(configs.tokenizer_config);
    if (chosen.kind == PieceKind::kMBart || chosen.kind == PieceKind::kMBart50)
      chosen.appended_pieces = language_pieces(traits);
    chosen.arguments = read_class_arguments(defaults_of_piece_class(chosen, traits, model), configs,
                                            files.tokenizer.name);
    return chosen;
  } catch (const NeedsConversion& error) {
    throw LoadError(files.tokenizer.name + ": " + error.what() +
                    ". Serve the tokenizer.json that transformers saves for it, or, for "
                    "SentencePiece's own ids, this file in a folder without config files");
  }
}

}  // namespace tokserve::tokenizers

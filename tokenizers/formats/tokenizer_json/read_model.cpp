#include <cstdint>
#include <optional>
#include <utility>

#include "tokenizers/formats/merges.hpp"
#include "tokenizers/formats/tokenizer_json/components.hpp"

namespace tokserve::tokenizers {
namespace {

BpeDefinition read_bpe(const JsonNode& node, ModelTables tables) {
  if (node["dropout"] && node["dropout"].number() != 0) {
    node["dropout"].fail("is not supported, since it makes the tokens random; set it to null");
  }
  if (!tables.has_merges) node["merges"].fail("is missing; it must be a list");
  BpeDefinition bpe;
  if (node["unk_token"]) bpe.unknown = node["unk_token"].string();
  bpe.continuing_prefix = node["continuing_subword_prefix"].string_or("");
  bpe.end_of_word_suffix = node["end_of_word_suffix"].string_or("");
  bpe.fuse_unknown = node["fuse_unk"].boolean_or(false);
  bpe.byte_fallback = node["byte_fallback"].boolean_or(false);
  bpe.ignore_merges = node["ignore_merges"].boolean_or(false);
  bpe.merges = resolve_merges(tables.merges, tables.vocabulary, bpe.continuing_prefix.size());
  bpe.vocabulary = std::move(tables.vocabulary);
  return bpe;
}

UnigramDefinition read_unigram(const JsonNode& node, ModelTables tables) {
  std::optional<TokenId> unknown;
  if (const JsonNode id = node["unk_id"]) {
    if (id.whole_number() >= tables.scores.size()) id.fail("is not an id of the vocabulary");
    unknown = static_cast<TokenId>(id.whole_number());
  }
  return {std::move(tables.vocabulary), std::move(tables.scores), unknown,
          node["byte_fallback"].boolean_or(false)};
}

std::string model_type(const JsonNode& node, const ModelTables& tables) {
  if (node["type"]) return node["type"].string();
  if (tables.is_scored) return "Unigram";
  if (tables.has_merges) return "BPE";
  return node["max_input_chars_per_word"] ? "WordPiece" : "WordLevel";
}

}  // namespace

spec::Model read_model(const JsonNode& node, ModelTables tables) {
  if (!node) node.fail("is missing, so this is no tokenizer.json");
  const std::string type = model_type(node, tables);
  if (type != "BPE" && type != "Unigram" && type != "WordPiece" && type != "WordLevel")
    refuse_type(node, type);
  if (!tables.has_vocabulary || tables.is_scored != (type == "Unigram")) {
    node["vocab"].fail(type == "Unigram" ? "must be a list of pieces and scores"
                                         : "must be an object of tokens and ids");
  }
  if (type == "BPE") return read_bpe(node, std::move(tables));
  if (type == "Unigram") return read_unigram(node, std::move(tables));
  const std::string& unknown = node["unk_token"].string();
  if (type == "WordLevel") return spec::WordLevel{std::move(tables.vocabulary), unknown};
  const std::string& prefix = node["continuing_subword_prefix"].string();
  const JsonNode most = node["max_input_chars_per_word"];
  const bool has_no_limit = !most && node.has("max_input_chars_per_word");
  const std::size_t max_word_characters = has_no_limit ? SIZE_MAX : most.whole_number();
  return spec::WordPiece{std::move(tables.vocabulary), unknown, prefix, max_word_characters};
}

}  // namespace tokserve::tokenizers

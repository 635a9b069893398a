#include <array>

#include "tokenizers/formats/components.hpp"
#include "tokenizers/models/unigram.hpp"
#include "tokenizers/models/word_models.hpp"
#include "tokenizers/support/messages.hpp"

namespace tokserve {
namespace {

std::vector<Merge> resolve_merges(const StringList& names, const Vocabulary& vocabulary,
                                  std::size_t prefix_size) {
  constexpr std::size_t kBatch = 64;
  const std::size_t count = names.size() / 2;
  std::vector<Merge> merges;
  merges.reserve(count);
  std::array<std::string, kBatch> joined;
  std::array<std::string_view, 3 * kBatch> tokens;
  std::array<TokenId, 3 * kBatch> ids{};
  while (merges.size() < count) {
    const std::size_t size = std::min(kBatch, count - merges.size());
    for (std::size_t i = 0; i < size; ++i) {
      const std::string_view left = tokens[3 * i] = names[2 * (merges.size() + i)];
      const std::string_view right = tokens[3 * i + 1] = names[2 * (merges.size() + i) + 1];
      // The list holds them side by side.
      tokens[3 * i + 2] =
          prefix_size == 0
              ? std::string_view(left.begin(), right.end())
              : joined[i].assign(left).append(right.substr(std::min(prefix_size, right.size())));
    }
    vocabulary.find_all(std::span(tokens).first(3 * size), std::span(ids).first(3 * size));
    for (std::size_t i = 0; i < 3 * size; ++i) {
      if (ids[i] == kNoToken) {
        throw LoadError("model.merges[" + std::to_string(merges.size()) + "]: the token " +
                        in_quotes(tokens[i]) + " is not in the vocabulary");
      }
      if (i % 3 == 2) merges.push_back({ids[i - 2], ids[i - 1], ids[i]});
    }
  }
  return merges;
}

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

ModelPart read_model(const JsonNode& node, ModelTables tables) {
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
  if (type == "WordLevel")
    return make_word_level(std::move(tables.vocabulary), node["unk_token"].string());
  return make_word_piece(std::move(tables.vocabulary), node["unk_token"].string(),
                         node["continuing_subword_prefix"].string(),
                         node["max_input_chars_per_word"].whole_number());
}

}  // namespace tokserve

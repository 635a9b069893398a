#include "tokenizers/formats/components.hpp"
#include "tokenizers/models/unigram.hpp"
#include "tokenizers/models/word_models.hpp"
#include "tokenizers/support/messages.hpp"

namespace tokserve {
namespace {

std::vector<Merge> resolve_merges(const StringList& names, const Vocabulary& vocabulary,
                                  std::size_t prefix_size) {
  std::vector<Merge> merges;
  merges.reserve(names.size() / 2);
  const auto id_of = [&](std::string_view token) {
    if (const auto id = vocabulary.find(token)) return *id;
    throw LoadError("model.merges[" + std::to_string(merges.size()) + "]: the token " +
                    in_quotes(token) + " is not in the vocabulary");
  };
  std::string result;
  std::string_view last_result;
  for (std::size_t i = 0; i < names.size(); i += 2) {
    Merge merge{id_of(names[i]), id_of(names[i + 1]), 0};
    const std::string_view right = names[i + 1];
    const std::string_view joined =
        prefix_size == 0
            ? std::string_view(names[i].data(), right.end())
            : result.assign(names[i]).append(right.substr(std::min(prefix_size, right.size())));
    // The merges that make one token tend to stand together.
    const bool is_same = prefix_size == 0 && i > 0 && joined == last_result;
    merge.result = is_same ? merges.back().result : id_of(joined);
    last_result = joined;
    merges.push_back(merge);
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

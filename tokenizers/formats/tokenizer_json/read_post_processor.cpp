#include "base/messages.hpp"
#include "tokenizers/formats/tokenizer_json/components.hpp"

namespace tokserve::tokenizers {
namespace {

Layout::Item special_token(const JsonNode& token, const JsonNode& id) {
  Layout::Item item;
  item.token = token.string();
  item.id = read_id(id);
  return item;
}

Layout::Item read_token_and_id(const JsonNode& node) {
  const std::vector<JsonNode> pair = node.elements();
  if (pair.size() != 2) node.fail("must be a token and its id");
  return special_token(pair[0], pair[1]);
}

TemplatePiece read_piece(const JsonNode& node, const JsonNode& special_tokens) {
  if (const JsonNode sequence = node["Sequence"]) {
    Layout::Item item;
    item.input = sequence["id"].one_of<std::size_t>({{"A", 0}, {"B", 1}});
    item.type_id = read_id(sequence["type_id"]);
    return {item};
  }
  const JsonNode special = node["SpecialToken"];
  const JsonNode definition = special_tokens[special["id"].string()];
  if (!definition)
    special.fail("the token " + in_quotes(special["id"].string()) + " is not among special_tokens");
  const std::vector<JsonNode> ids = definition["ids"].elements();
  const std::vector<JsonNode> tokens = definition["tokens"].elements();
  if (ids.size() != tokens.size()) definition.fail("must have as many ids as tokens");
  TemplatePiece piece;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    piece.push_back(special_token(tokens[i], ids[i]));
    piece.back().type_id = read_id(special["type_id"]);
  }
  return piece;
}

PostProcessorStep read_post_processor_step(const JsonNode& node, const std::string& type) {
  if (type == "TemplateProcessing") {
    const auto read = [&node](const JsonNode& piece) {
      return read_piece(piece, node["special_tokens"]);
    };
    TemplateStep step;
    step.single = read_template(node["single"], read);
    step.pair = read_template(node["pair"], read);
    return step;
  }
  if (type == "ByteLevel")
    return ByteLevelStep{node["trim_offsets"].boolean(), node["add_prefix_space"].boolean()};
  if (type != "BertProcessing" && type != "RobertaProcessing") refuse_type(node, type);
  const Layout::Item cls = read_token_and_id(node["cls"]);
  const Layout::Item sep = read_token_and_id(node["sep"]);
  // The reference tells these two apart by their fields, whatever the type says.
  if (!node["trim_offsets"] || !node["add_prefix_space"]) return BertStep{cls, sep};
  return RobertaStep{cls, sep, node["trim_offsets"].boolean(), node["add_prefix_space"].boolean(),
                     /*follows_request=*/false};
}

}  // namespace

std::vector<PostProcessorStep> read_post_processor(const JsonNode& node) {
  auto read =
      read_steps(node, "processors", {{"cls", "BertProcessing"}, {"single", "TemplateProcessing"}},
                 read_post_processor_step);
  if (auto* roberta = read.alone<RobertaStep>()) roberta->follows_request = true;
  return std::move(read.steps);
}

}  // namespace tokserve::tokenizers

#include "tokenizers/formats/components.hpp"
#include "tokenizers/support/messages.hpp"

namespace tokserve {
namespace {

std::uint32_t read_id(const JsonNode& node) {
  if (node.whole_number() >= kIdLimit) node.fail("must be below " + std::to_string(kIdLimit));
  return static_cast<std::uint32_t>(node.whole_number());
}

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

std::vector<TemplatePiece> read_template(const JsonNode& node, const JsonNode& special_tokens) {
  std::vector<TemplatePiece> pieces;
  std::size_t items = 0;
  for (const JsonNode& piece : node.elements()) {
    items += pieces.emplace_back(read_piece(piece, special_tokens)).size();
    if (items > kMostLayoutItems)
      node.fail("has more than " + std::to_string(kMostLayoutItems) + " tokens");
  }
  return pieces;
}

void add_steps(const JsonNode& node, bool stands_alone, std::vector<PostProcessorStep>& steps) {
  const std::string type =
      component_type(node, {{"cls", "BertProcessing"}, {"single", "TemplateProcessing"}});
  if (type == "Sequence") {
    for (const JsonNode& inner : node["processors"].elements()) add_steps(inner, false, steps);
  } else if (type == "TemplateProcessing") {
    const JsonNode special_tokens = node["special_tokens"];
    steps.emplace_back(TemplateStep{read_template(node["single"], special_tokens),
                                    read_template(node["pair"], special_tokens)});
  } else if (type == "ByteLevel") {
    steps.emplace_back(
        ByteLevelStep{node["trim_offsets"].boolean(), node["add_prefix_space"].boolean()});
  } else if (type != "BertProcessing" && type != "RobertaProcessing") {
    refuse_type(node, type);
  } else if (node["trim_offsets"] && node["add_prefix_space"]) {
    // The reference tells these two apart by their fields, whatever the type says.
    steps.emplace_back(RobertaStep{read_token_and_id(node["cls"]), read_token_and_id(node["sep"]),
                                   node["trim_offsets"].boolean(),
                                   node["add_prefix_space"].boolean(), stands_alone});
  } else {
    steps.emplace_back(BertStep{read_token_and_id(node["cls"]), read_token_and_id(node["sep"])});
  }
}

}  // namespace

PostProcessor read_post_processor(const JsonNode& node, const PostProcessorOverrides& overrides) {
  std::vector<PostProcessorStep> steps;
  if (node) add_steps(node, true, steps);
  if (auto* roberta = steps.size() == 1 ? std::get_if<RobertaStep>(steps.data()) : nullptr) {
    roberta->add_prefix_space = overrides.add_prefix_space.value_or(roberta->add_prefix_space);
    roberta->trim_offsets = overrides.trim_offsets.value_or(roberta->trim_offsets);
  }
  return node.blame([&] { return PostProcessor(steps); });
}

}  // namespace tokserve

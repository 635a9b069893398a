#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "tokenizers/formats/tokenizer_json/components.hpp"
#include "tokenizers/formats/tokenizer_json/version_2.hpp"

namespace tokserve::tokenizers {
namespace {

// A template of version 2.0 has only the ids of its tokens.
class TemplateReader {
 public:
  TemplateReader(const Vocabulary& vocabulary, const std::vector<AddedToken>& added)
      : vocabulary_(vocabulary), added_(added) {}

  [[nodiscard]] std::vector<TemplatePiece> read(const JsonNode& node) const {
    return read_template(node, [this](const JsonNode& piece) { return read_piece(piece); });
  }

 private:
  [[nodiscard]] TemplatePiece read_piece(const JsonNode& node) const {
    Layout::Item item;
    if (node["type_id"]) item.type_id = read_id(node["type_id"]);
    if (node["seq"]) {
      item.input = node["seq"].one_of<std::size_t>({{"A", 0}, {"B", 1}});
      return {item};
    }
    TemplatePiece piece;
    for (const JsonNode& id : node["ids"].elements()) {
      item.id = read_id(id);
      item.token = token_of(item.id);
      piece.push_back(item);
      if (piece.size() > kMostLayoutItems) break;  // read_template() refuses it.
    }
    return piece;
  }

  [[nodiscard]] std::string token_of(TokenId id) const {
    if (const auto token = vocabulary_.token(id)) return std::string(*token);
    const auto added = std::ranges::find(added_, id, &AddedToken::id);
    return added != added_.end() ? added->content : "";
  }

  const Vocabulary& vocabulary_;
  const std::vector<AddedToken>& added_;
};

// RobertaProcessing is saved as `cls A sep` and `cls A [sep sep] B sep`, with no type ids.
std::optional<RobertaStep> as_roberta(const TemplateStep& step) {
  if (step.single.size() != 3 || step.single[0].empty() || step.single[2].empty())
    return std::nullopt;
  Layout::Item cls = step.single[0][0];
  Layout::Item sep = step.single[2][0];
  if (cls.input || sep.input || cls.type_id != 0 || sep.type_id != 0) return std::nullopt;
  Layout::Item first;
  Layout::Item second;
  first.input = 0;
  second.input = 1;
  const auto same = [](const TemplatePiece& one, const TemplatePiece& other) {
    return std::ranges::equal(one, other, [](const Layout::Item& a, const Layout::Item& b) {
      return a.input == b.input && a.id == b.id && a.type_id == b.type_id;
    });
  };
  const std::vector<TemplatePiece> single = {{cls}, {first}, {sep}};
  const std::vector<TemplatePiece> pair = {{cls}, {first}, {sep, sep}, {second}, {sep}};
  if (!std::ranges::equal(step.single, single, same) || !std::ranges::equal(step.pair, pair, same))
    return std::nullopt;
  return RobertaStep{cls, sep, /*trim_offsets=*/true, /*add_prefix_space=*/true,
                     /*follows_request=*/true};
}

}  // namespace

std::vector<PostProcessorStep> read_post_processor_2(const JsonNode& node,
                                                     const Vocabulary& vocabulary,
                                                     const spec::Components& components) {
  if (!node) return {};
  if (const std::string& type = node["type"].string(); type != "TemplateProcessing")
    refuse_type(node, type);
  const TemplateReader reader(vocabulary, components.added_tokens);
  TemplateStep step;
  step.single = reader.read(node["single"]);
  step.pair = reader.read(node["pair"]);
  std::optional<RobertaStep> roberta = as_roberta(step);
  if (!roberta) return {step};
  // Its two settings are not saved. Published models trim, and transformers sets the other one to
  // that of the pre-tokenizer.
  if (const auto* byte_level = components.pre_tokenizers.find<spec::ByteLevel>())
    roberta->add_prefix_space = byte_level->add_prefix_space;
  return {*roberta};
}

}  // namespace tokserve::tokenizers

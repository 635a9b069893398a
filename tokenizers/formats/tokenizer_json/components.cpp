#include "tokenizers/formats/tokenizer_json/components.hpp"

#include "base/messages.hpp"

namespace tokserve::tokenizers {

std::string component_type(const JsonNode& node, TypesByKey by_key) {
  for (const auto& [key, type] : by_key) {
    if (!node["type"] && node.has(key)) return std::string(type);
  }
  return node["type"].string();
}

void refuse_type(const JsonNode& node, std::string_view type) {
  node.fail("the type " + in_quotes(type) + " is unknown");
}

spec::SearchPattern read_pattern(const JsonNode& node) {
  if (node["String"]) return {node["String"].string()};
  const JsonNode regex = node["Regex"];
  if (!regex.is_object()) return {regex.string(), /*is_regex=*/true, node.path()};
  const auto syntax = regex["syntax"].one_of<RegexSyntax>(
      {{"oniguruma", RegexSyntax::kOniguruma}, {"fancy_regex", RegexSyntax::kFancyRegex}});
  const std::string& text = regex["pattern"].string();
  return {text, /*is_regex=*/true, node.path(), syntax};
}

spec::Replace read_replace(const JsonNode& node) {
  spec::SearchPattern pattern = read_pattern(node["pattern"]);
  return {std::move(pattern), node["content"].string()};
}

AddedToken read_added_token(const JsonNode& node) {
  AddedToken token;
  token.content = node["content"].string();
  token.single_word = node["single_word"].boolean_or(false);
  token.lstrip = node["lstrip"].boolean_or(false);
  token.rstrip = node["rstrip"].boolean_or(false);
  token.special = node["special"].boolean_or(false);
  token.normalized = node["normalized"].boolean_or(!token.special);
  return token;
}

std::uint32_t read_id(const JsonNode& node) {
  if (node.whole_number() >= kIdLimit) node.fail("must be below " + std::to_string(kIdLimit));
  return static_cast<std::uint32_t>(node.whole_number());
}

std::vector<TemplatePiece> read_template(
    const JsonNode& node, const std::function<TemplatePiece(const JsonNode&)>& read_piece) {
  std::vector<TemplatePiece> pieces;
  std::size_t items = 0;
  for (const JsonNode& piece : node.elements()) {
    items += pieces.emplace_back(read_piece(piece)).size();
    if (items > kMostLayoutItems)
      node.fail("has more than " + std::to_string(kMostLayoutItems) + " tokens");
  }
  return pieces;
}

spec::PrependScheme read_prepend_scheme(const JsonNode& node) {
  using enum spec::PrependScheme;
  return node.one_of<spec::PrependScheme>(
      {{"always", kAlways}, {"first", kFirst}, {"never", kNever}});
}

spec::Metaspace read_metaspace(const JsonNode& node) {
  using enum spec::PrependScheme;
  const char32_t replacement = node["replacement"].character();
  const bool adds_prefix = node["add_prefix_space"].boolean_or(true);
  const JsonNode named = node["prepend_scheme"];
  if (!named) return {replacement, adds_prefix ? kAlways : kNever};
  const spec::PrependScheme scheme = read_prepend_scheme(named);
  if (!adds_prefix && scheme != kNever) named.fail("contradicts add_prefix_space, which is false");
  return {replacement, scheme};
}

}  // namespace tokserve::tokenizers

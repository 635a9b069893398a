#include "tokenizers/formats/components.hpp"

#include "tokenizers/support/messages.hpp"

namespace tokserve {

std::string component_type(
    const JsonNode& node,
    std::initializer_list<std::pair<std::string_view, std::string_view>> by_key) {
  for (const auto& [key, type] : by_key) {
    if (!node["type"] && node.has(key)) return std::string(type);
  }
  return node["type"].string();
}

void refuse_type(const JsonNode& node, std::string_view type) {
  node.fail("the type " + in_quotes(type) + " is unknown");
}

PatternPtr read_pattern(const JsonNode& node, const LoadOptions& options) {
  if (node["String"]) return make_literal_pattern(node["String"].string(), options.kernel);
  const std::string& source = node["Regex"].string();
  return node.blame([&] { return make_regex_pattern(source, options.kernel, options.tuned); });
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

PrependScheme read_prepend_scheme(const JsonNode& metaspace) {
  using enum PrependScheme;
  const bool adds_prefix = metaspace["add_prefix_space"].boolean_or(true);
  const JsonNode named = metaspace["prepend_scheme"];
  if (!named) return adds_prefix ? kAlways : kNever;
  const auto scheme =
      named.one_of<PrependScheme>({{"always", kAlways}, {"first", kFirst}, {"never", kNever}});
  if (!adds_prefix && scheme != kNever) named.fail("contradicts add_prefix_space, which is false");
  return scheme;
}

}  // namespace tokserve

#include "tokenizers/formats/declared_tokens.hpp"

#include <algorithm>

#include "tokenizers/formats/tokenizer_json/components.hpp"

namespace tokserve::tokenizers {
namespace {

using TokenForm = DeclaredToken::Form;

bool is_token_node(const JsonNode& node) {
  return node.is_string() || (node.is_object() && node["content"].is_string());
}

DeclaredToken read_declared_token(const JsonNode& node, TokenForm form_of_objects) {
  DeclaredToken declared;
  if (!node.is_object()) {
    if (!node) declared.form = TokenForm::kNull;
    declared.token.content = node.string_or("");
    declared.token.special = true;
    return declared;
  }
  const auto is_set = [&node](std::string_view key) { return node[key].flag().value_or(false); };
  declared.form = form_of_objects;
  declared.says_normalized = node["normalized"].is_boolean();
  declared.token.content = node["content"].string_or("");
  declared.token.single_word = is_set("single_word");
  declared.token.lstrip = is_set("lstrip");
  declared.token.rstrip = is_set("rstrip");
  declared.token.normalized = is_set("normalized");
  declared.token.special = is_set("special") || form_of_objects == TokenForm::kObjectInMap;
  return declared;
}

SpecialTokenKeys::ByKey read_tokens_by_key(const JsonNode& node, TokenForm form_of_objects) {
  SpecialTokenKeys::ByKey tokens;
  if (!node.is_object()) return tokens;
  for (const auto& [key, value] : node.members_as_written()) {
    if (is_token_node(value)) tokens.emplace_back(key, read_declared_token(value, form_of_objects));
  }
  return tokens;
}

std::vector<DeclaredToken> read_token_list(const JsonNode& node, TokenForm form_of_objects) {
  std::vector<DeclaredToken> tokens;
  if (!node.is_list()) return tokens;
  for (const JsonNode& token : node.elements()) {
    if (is_token_node(token)) tokens.push_back(read_declared_token(token, form_of_objects));
  }
  return tokens;
}

}  // namespace

AddedToken DeclaredToken::added(bool is_made_special) const {
  AddedToken result = token;
  result.special = token.special || is_made_special;
  if (!says_normalized) result.normalized = !result.special;
  return result;
}

SpecialTokenKeys read_special_token_keys(const JsonNode& root, TokenForm form_of_objects) {
  SpecialTokenKeys keys;
  for (std::size_t i = 0; i < kTokenRoles.size(); ++i) {
    if (root.has(kTokenRoles[i])) {
      keys.roles[i] = read_declared_token(root[kTokenRoles[i]], form_of_objects);
    }
  }
  keys.own = read_tokens_by_key(root, form_of_objects);
  std::erase_if(keys.own, [](const auto& own) {
    return !own.first.ends_with("_token") || std::ranges::count(kTokenRoles, own.first) > 0;
  });
  keys.extra = read_tokens_by_key(root["extra_special_tokens"], form_of_objects);
  keys.has_extra = root.has("extra_special_tokens");
  keys.has_extra_object = root["extra_special_tokens"].is_object();
  keys.model_specific = read_tokens_by_key(root["model_specific_special_tokens"], form_of_objects);
  keys.extra_list = read_token_list(root["extra_special_tokens"], form_of_objects);
  if (root.has("additional_special_tokens"))
    keys.additional = read_token_list(root["additional_special_tokens"], form_of_objects);
  return keys;
}

std::vector<DeclaredToken> read_token_table(const JsonNode& node) {
  auto members = node.members();
  // The keys are ids, and sorted as strings, so the shorter is the smaller.
  std::ranges::stable_sort(members, {}, [](const auto& member) { return member.first.size(); });
  std::vector<DeclaredToken> tokens;
  tokens.reserve(members.size());
  for (const auto& [id, token] : members) {
    tokens.push_back(
        {read_added_token(token), TokenForm::kObjectInConfig, token["normalized"].is_boolean()});
  }
  return tokens;
}

}  // namespace tokserve::tokenizers

#include "tokenizers/formats/vocabulary_files/class_arguments.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace tokserve::tokenizers {

bool ClassArguments::switch_or(std::string_view key, bool otherwise) const {
  const auto found = switches.find(key);
  return found != switches.end() ? found->second.value_or(otherwise) : otherwise;
}

bool ClassArguments::is_on(std::string_view key, bool otherwise) const {
  return switch_or(key, otherwise && !switches.contains(key));
}

const std::string& ClassArguments::token_of_role(std::string_view role) const {
  const auto found = named_tokens.find(role);
  if (found != named_tokens.end() && !found->second.empty()) return found->second;
  throw NeedsConversion("its config files leave it without a " + std::string(role));
}

std::vector<AddedToken> ClassArguments::numbered_tokens(const Vocabulary& vocabulary,
                                                        std::size_t first_new_id) const {
  std::vector<AddedToken> tokens = added_tokens;
  std::erase_if(tokens, [](const AddedToken& token) { return token.content.empty(); });
  std::unordered_map<std::string_view, TokenId> new_ids;
  for (AddedToken& token : tokens) {
    const auto known = vocabulary.find(token.content);
    const auto next = static_cast<TokenId>(first_new_id + new_ids.size());
    token.id = known ? *known : new_ids.try_emplace(token.content, next).first->second;
  }
  return tokens;
}

Layout::Item ClassArguments::item_of_role(std::string_view role,
                                          const std::vector<AddedToken>& numbered) const {
  Layout::Item item;
  item.token = token_of_role(role);
  // The class adds every token that has a role.
  item.id = std::ranges::find(numbered, item.token, &AddedToken::content)->id;
  return item;
}

TemplateStep ClassArguments::template_of_roles(std::string_view before, std::string_view after,
                                               bool repeats_first,
                                               const std::vector<AddedToken>& numbered) const {
  const auto add_text = [&](std::vector<TemplatePiece>& pieces, std::uint32_t input) {
    const auto add = [&](Layout::Item item) {
      item.type_id = input;
      pieces.push_back({std::move(item)});
    };
    Layout::Item text;
    text.input = input;
    if (!before.empty() && (input == 0 || repeats_first)) add(item_of_role(before, numbered));
    add(text);
    if (!after.empty()) add(item_of_role(after, numbered));
  };
  TemplateStep step;
  add_text(step.single, 0);
  step.pair = step.single;
  add_text(step.pair, 1);
  return step;
}

TemplateStep ClassArguments::template_of_bos_and_eos(
    const std::vector<AddedToken>& numbered) const {
  const auto if_added = [this](std::string_view key, std::string_view role) {
    return is_on(key, false) && named_tokens.contains(role) ? role : "";
  };
  return template_of_roles(if_added("add_bos_token", "bos_token"),
                           if_added("add_eos_token", "eos_token"),
                           /*repeats_first=*/true, numbered);
}

}  // namespace tokserve::tokenizers

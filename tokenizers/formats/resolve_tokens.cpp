#include "tokenizers/formats/resolve_tokens.hpp"

#include <algorithm>
#include <map>
#include <sstream>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace tokserve::tokenizers {
namespace {

using Declared = std::vector<DeclaredToken>;
using Contents = std::unordered_set<std::string>;

DeclaredToken special_string(std::string_view content) {
  DeclaredToken declared;
  declared.token.content = content;
  declared.token.special = true;
  return declared;
}

Declared special_strings(std::string_view spaced) {
  Declared tokens;
  std::istringstream words{std::string(spaced)};
  for (std::string word; words >> word;) tokens.push_back(special_string(word));
  return tokens;
}

// As transformers reads the files: the map beats the config, unless that has a table.
const std::optional<DeclaredToken>& given_for_role(const DeclaredTokens& tokens, std::size_t role) {
  const auto& in_map = tokens.in_map.roles[role];
  return in_map && !tokens.table ? in_map : tokens.in_config.roles[role];
}

// Its content is empty if the role has no token.
DeclaredToken token_for_role(const DeclaredTokens& tokens, const ClassTraits& traits,
                             const spec::Defaults& defaults, std::size_t role) {
  DeclaredToken token = special_string(traits.tokens[role]);
  if (role == kPadRole && token.token.content.empty()) {
    token.token.content = defaults.pad_token;
  }
  token = given_for_role(tokens, role).value_or(token);
  if (role == kMaskRole && token.form == DeclaredToken::Form::kString &&
      traits.has(ClassTraits::kStripsBeforeMask)) {
    token.form = DeclaredToken::Form::kObjectInConfig;  // The class makes an object of it.
    token.token.lstrip = true;
  }
  return token;
}

void insert_contents(const Declared& tokens, Contents& contents) {
  for (const DeclaredToken& declared : tokens) contents.insert(declared.token.content);
}

const ClassTraits& traits_of(const ConfigFiles& config, bool is_version_4) {
  static constexpr ClassTraits kOfNoClass{};
  if (!config.tokenizer_class) return kOfNoClass;
  return is_version_4 ? *config.tokenizer_class->in_4 : *config.tokenizer_class->in_5;
}

// The tokens that one version's from_pretrained() adds to the tokenizer, in their order.
class TokenAdditions {
 public:
  TokenAdditions(const ConfigFiles& config, const spec::Defaults& defaults, bool is_version_4)
      : tokens_(config.tokens),
        traits_(traits_of(config, is_version_4)),
        defaults_(defaults),
        is_version_4_(is_version_4) {}

  [[nodiscard]] std::vector<AddedToken> make(const std::vector<AddedToken>& in_file) const {
    const Declared named = named_tokens();
    const Declared listed = listed_tokens();
    Contents special;
    insert_contents(named, special);
    if (is_version_4_) insert_contents(listed, special);

    std::vector<AddedToken> added;
    Contents known;
    const auto add = [&](const DeclaredToken& token) {
      added.push_back(token.added(special.contains(token.token.content)));
    };
    const Declared older_table = tokens_.table ? Declared() : table_of_older_files(in_file);
    const Declared& table = tokens_.table ? *tokens_.table : older_table;
    std::ranges::for_each(table, add);
    insert_contents(table, known);
    // Version 4 adds an object again, with its flags, even if the file has the token.
    if (is_version_4_) {
      for (const DeclaredToken& token : named) {
        if (token.form != DeclaredToken::Form::kString && known.insert(token.token.content).second)
          add(token);
      }
      for (const DeclaredToken& token : listed) {
        const bool is_object = token.form != DeclaredToken::Form::kString;
        if (is_object && known.contains(token.token.content) && tokens_.table) add(token);
      }
    }
    if (!traits_.has(ClassTraits::kRebuilds)) {
      for (const AddedToken& token : in_file) known.insert(token.content);
    }
    for (const Declared* group : {&named, &listed}) {
      for (const DeclaredToken& token : *group) {
        if (!known.contains(token.token.content)) add(token);
      }
    }
    const auto reset = [&](const DeclaredToken& token) {
      add(special_string(token.token.content));
    };
    if (traits_.has(ClassTraits::kResetsNamed)) std::ranges::for_each(named, reset);
    if (traits_.has(ClassTraits::kResetsListed)) std::ranges::for_each(listed, reset);
    return added;
  }

  // One for each of kTokenRoles, and then those with a role that only this model has.
  [[nodiscard]] Declared named_tokens() const {
    Declared named;
    for (std::size_t role = 0; role < kTokenRoles.size(); ++role) {
      named.push_back(token_for_role(tokens_, traits_, defaults_, role));
    }
    for (DeclaredToken& token : special_strings(traits_.named)) named.push_back(std::move(token));
    SpecialTokenKeys::ByKey own;
    if (!is_version_4_) own = tokens_.in_config.own;
    for (const auto& extra : tokens_.in_config.extra) {
      const auto same = std::ranges::find(own, extra.first, [](auto& one) { return one.first; });
      (same != own.end() ? *same : own.emplace_back()) = extra;
    }
    for (auto& [key, token] : own) named.push_back(std::move(token));
    return named;
  }

  [[nodiscard]] Declared listed_tokens() const {
    const bool is_closed = !is_version_4_ && takes_list_of_config();
    Declared listed = given_list(/*with_map=*/!is_closed);
    add_list_of_class(listed);
    const auto is_extra_id = [](const DeclaredToken& declared) {
      return declared.token.content.find("<extra_id_") != std::string::npos;
    };
    if (!is_closed && std::ranges::none_of(listed, is_extra_id)) {
      for (std::uint64_t n = 0; n < tokens_.extra_ids; ++n) {
        listed.push_back(special_string("<extra_id_" + std::to_string(n) + ">"));
      }
    }
    return listed;
  }

 private:
  // Version 5 drops the config's list beside extra_special_tokens, and takes only one list.
  [[nodiscard]] bool takes_list_of_config() const {
    return tokens_.in_config.additional && (is_version_4_ || !tokens_.in_config.has_extra);
  }

  [[nodiscard]] Declared given_list(bool with_map) const {
    Declared listed = takes_list_of_config() ? *tokens_.in_config.additional : Declared();
    if (const auto& more = tokens_.in_map.additional; with_map && more && !tokens_.table) {
      listed.insert(listed.end(), more->begin(), more->end());
    }
    return listed;
  }

  // Such as mBART's language codes.
  void add_list_of_class(Declared& listed) const {
    // Version 5 hands the class only the config's list.
    const bool is_given = is_version_4_ ? !listed.empty() : takes_list_of_config();
    const bool goes_last = is_given && traits_.has(ClassTraits::kListsOwnLast);
    if (is_given && !goes_last && !traits_.has(ClassTraits::kListsOwnFirst)) return;
    const Declared own = special_strings(traits_.listed);
    listed.insert(goes_last ? listed.end() : listed.begin(), own.begin(), own.end());
  }

  // added_tokens.json, and over it the file's own tokens, by the ids that they declare.
  [[nodiscard]] Declared table_of_older_files(const std::vector<AddedToken>& in_file) const {
    Declared given = given_list(/*with_map=*/is_version_4_);
    for (std::size_t role = 0; role < kTokenRoles.size(); ++role) {
      if (const auto& token = given_for_role(tokens_, role)) given.push_back(*token);
    }
    // At this point transformers has not yet made tokens of the config's objects.
    std::erase_if(given, [](const DeclaredToken& token) {
      return token.form == DeclaredToken::Form::kObjectInConfig;
    });
    Contents special;
    insert_contents(given, special);

    std::map<std::uint64_t, DeclaredToken> by_id;
    for (const auto& [id, content] : tokens_.added_tokens_json) {
      DeclaredToken& declared = by_id[id] = special_string(content);
      declared.token.special = special.contains(content);
      declared.token.normalized = !declared.token.special;
    }
    for (const AddedToken& token : in_file) by_id[token.id].token = token;
    Declared table;
    for (auto& [id, declared] : by_id) {
      declared.says_normalized = true;
      table.push_back(std::move(declared));
    }
    return table;
  }

  const DeclaredTokens& tokens_;
  const ClassTraits& traits_;
  const spec::Defaults& defaults_;
  bool is_version_4_;
};

using ByContent = std::unordered_map<std::string_view, AddedToken>;

// A token that is added again takes the new flags, but stays special.
ByContent final_flags(const std::vector<AddedToken>& additions) {
  ByContent tokens;
  for (const AddedToken& token : additions) {
    AddedToken& kept = tokens[token.content];
    const bool was_special = kept.special;
    kept = token;
    kept.special = was_special || token.special;
  }
  return tokens;
}

void take_agreed_flags(const AddedToken& in_4, const AddedToken& in_5, AddedToken& token) {
  // Version 4 goes on looking for a special token of the file where it did before.
  const bool is_fixed = token.special && !token.from_config;
  if (!is_fixed && in_4.normalized == in_5.normalized) token.normalized = in_4.normalized;
  for (const auto flag : {&AddedToken::single_word, &AddedToken::lstrip, &AddedToken::rstrip}) {
    if (in_4.*flag == in_5.*flag) token.*flag = in_4.*flag;
  }
  token.special = token.special || (in_4.special && in_5.special);
}

// `tokens` has the file's, which `in_file` repeats, and the new ones of the table.
void lay_over(const ConfigFiles& config, const spec::Defaults& defaults,
              const std::vector<AddedToken>& in_file, std::vector<AddedToken>& tokens) {
  const auto added_in_4 = TokenAdditions(config, defaults, /*is_version_4=*/true).make(in_file);
  const auto added_in_5 = TokenAdditions(config, defaults, /*is_version_4=*/false).make(in_file);
  ByContent in_4 = final_flags(added_in_4);
  ByContent in_5 = final_flags(added_in_5);
  for (AddedToken& token : tokens) {
    const auto of_4 = in_4.extract(token.content);
    const auto of_5 = in_5.extract(token.content);
    if (of_4 && of_5) take_agreed_flags(of_4.mapped(), of_5.mapped(), token);
  }
  for (const AddedToken& token : added_in_5) {
    if (in_4.erase(token.content) > 0)
      tokens.emplace_back(in_5.at(token.content)).from_config = true;
  }
}

}  // namespace

std::vector<AddedToken> resolve_added_tokens(const ConfigFiles& config,
                                             const spec::Defaults& defaults,
                                             const std::vector<AddedToken>& in_file) {
  std::vector<AddedToken> tokens = in_file;
  if (const auto& table = config.tokens.table) {
    std::unordered_set<std::string_view> known;
    for (const AddedToken& token : in_file) known.insert(token.content);
    for (const DeclaredToken& declared : *table) {
      if (!known.contains(declared.token.content))
        tokens.emplace_back(declared.token).from_config = true;
    }
  }
  if (config.tokenizer_class) lay_over(config, defaults, in_file, tokens);
  return tokens;
}

std::vector<ModelConfig::NamedToken> resolve_named_tokens(const ConfigFiles& config,
                                                          const spec::Defaults& defaults) {
  const DeclaredTokens& tokens = config.tokens;
  std::vector<ModelConfig::NamedToken> named;
  for (std::size_t role = 0; role < kTokenRoles.size(); ++role) {
    std::string content;
    for (const SpecialTokenKeys* keys : {&tokens.in_config, &tokens.in_map}) {
      if (content.empty() && keys->roles[role]) content = keys->roles[role]->token.content;
    }
    if (const auto& known = config.tokenizer_class) {
      std::string in_4 = token_for_role(tokens, *known->in_4, defaults, role).token.content;
      if (in_4 == token_for_role(tokens, *known->in_5, defaults, role).token.content)
        content = std::move(in_4);
    }
    const auto& of_file = defaults.named_tokens;
    const auto own = std::ranges::find(of_file, kTokenRoles[role], &ModelConfig::NamedToken::role);
    if (own != of_file.end() && !given_for_role(tokens, role)) content = own->content;
    if (!content.empty()) named.push_back({std::string(kTokenRoles[role]), std::move(content)});
  }
  return named;
}

SpecialTokensIn5 special_tokens_in_5(const ConfigFiles& config, const spec::Defaults& defaults) {
  const TokenAdditions additions(config, defaults, /*is_version_4=*/false);
  SpecialTokensIn5 special;
  Contents seen = {""};
  const auto add_extra = [&](const std::string& content) {
    if (seen.insert(content).second) special.extra.push_back(content);
  };
  const Declared named = additions.named_tokens();
  for (std::size_t role = 0; role < named.size(); ++role) {
    const std::string& content = named[role].token.content;
    if (role >= kTokenRoles.size()) {
      add_extra(content);
    } else if (!content.empty()) {
      special.roles.push_back({std::string(kTokenRoles[role]), content});
    }
  }
  for (const ModelConfig::NamedToken& own : resolve_own_tokens(config)) add_extra(own.content);

  const auto add_list = [&](const Declared& list) {
    for (const DeclaredToken& declared : list) add_extra(declared.token.content);
  };
  add_list(config.tokens.in_config.extra_list);
  add_list(additions.listed_tokens());
  if (!config.tokens.table) add_list(config.tokens.in_map.extra_list);
  return special;
}

bool declines_role(const ConfigFiles& config, std::size_t role) {
  const auto& given = given_for_role(config.tokens, role);
  return given && given->token.content.empty();
}

bool declines_pad_token(const ConfigFiles& config) {
  return config.tokenizer_class && declines_role(config, kPadRole);
}

std::vector<ModelConfig::NamedToken> resolve_own_tokens(const ConfigFiles& config) {
  std::vector<ModelConfig::NamedToken> own;
  const auto add_those_of = [&own](const SpecialTokenKeys& keys) {
    for (const auto* group : {&keys.extra, &keys.model_specific, &keys.own}) {
      for (const auto& [role, declared] : *group) {
        if (std::ranges::count(own, role, &ModelConfig::NamedToken::role) == 0)
          own.push_back({role, declared.token.content});
      }
    }
  };
  for (std::size_t role = 0; role < kTokenRoles.size(); ++role) {
    const auto& given = given_for_role(config.tokens, role);
    if (given && given->token.content.empty() && given->form != DeclaredToken::Form::kNull)
      own.push_back({std::string(kTokenRoles[role]), ""});
  }
  add_those_of(config.tokens.in_config);
  if (!config.tokenizer_class || !config.tokens.table) add_those_of(config.tokens.in_map);
  return own;
}

}  // namespace tokserve::tokenizers

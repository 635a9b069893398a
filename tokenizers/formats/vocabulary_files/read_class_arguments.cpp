#include "tokenizers/formats/vocabulary_files/class_arguments.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/messages.hpp"
#include "tokenizers/formats/config_files.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/formats/python_json.hpp"

// The config files become the keyword arguments of a Python class. Their order decides the ids of
// new tokens, which is why they are kept as ordered JSON here.
namespace tokserve::tokenizers {
namespace {

using Arguments = nlohmann::ordered_json;

constexpr const char* kExtra = "extra_special_tokens";
constexpr const char* kAdditional = "additional_special_tokens";  // The older name of kExtra.
constexpr const char* kFromMap = "from_map";  // Marks the objects of special_tokens_map.json.

constexpr std::array kSwitches = {"add_bos_token",          "add_eos_token",  "add_prefix_space",
                                  "do_lower_case",          "keep_accents",   "legacy",
                                  "legacy_behaviour",       "split_by_punct", "strip_accents",
                                  "tokenize_chinese_chars", "trim_offsets"};

Arguments parse_arguments(const ModelFile& file) {
  const std::string text = as_strict_json(file.content);
  // That has the better messages, and a limit on nesting.
  in_file(file, [&] { std::ignore = JsonDocument(text); });
  Arguments arguments = Arguments::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!arguments.is_object()) throw LoadError(file.name + ": it is not a JSON object");
  return arguments;
}

bool is_given(const Arguments& object, std::string_view key) {
  return object.contains(key) && !object.at(key).is_null();
}

std::optional<bool> switch_in(const Arguments& object, std::string_view key) {
  if (!is_given(object, key)) return std::nullopt;
  if (!object.at(key).is_boolean()) throw LoadError(std::string(key) + " must be true or false");
  return object.at(key).get<bool>();
}

std::string content_of(const Arguments& token) {
  const Arguments& content = token.contains("content") ? token.at("content") : token;
  if (content.is_string()) return content.get<std::string>();
  throw LoadError("a token must be a string, or an object with a content");
}

AddedToken token_of(const Arguments& value, bool is_made_special) {
  AddedToken token;
  token.content = content_of(value);
  token.single_word = switch_in(value, "single_word").value_or(false);
  token.lstrip = switch_in(value, "lstrip").value_or(false);
  token.rstrip = switch_in(value, "rstrip").value_or(false);
  token.special = is_made_special || value.is_string() || switch_in(value, "special") == true;
  token.normalized = switch_in(value, "normalized").value_or(!token.special);
  return token;
}

// Equal where Python finds two tokens equal.
std::string identity_of(const Arguments& value) {
  const AddedToken token = token_of(value, /*is_made_special=*/false);
  return Arguments({value.is_string(), token.content, token.single_word, token.lstrip, token.rstrip,
                    token.special, token.normalized})
      .dump();
}

bool is_role(std::string_view key) { return std::ranges::count(kTokenRoles, key) > 0; }

// Gathers the arguments and the tokens, in the steps of from_pretrained().
class ArgumentGatherer {
 public:
  void read_tokenizer_config(const ModelFile& file) {
    arguments_ = parse_arguments(file);
    for (const char* key : {"auto_map", "init_inputs", "vocab", "merges", "fix_mistral_regex",
                            "model_specific_special_tokens"}) {
      if (arguments_.contains(key) && !arguments_[key].empty() && arguments_[key] != false) {
        throw NeedsConversion(std::string("its tokenizer_config.json has ") + key);
      }
    }
    if (arguments_.contains(kAdditional)) {
      Arguments tokens = take(kAdditional);
      arguments_.emplace(kExtra, std::move(tokens));
    }
    for (const std::string& key : own_token_keys()) {
      if (arguments_[key].is_string()) own_tokens_[key] = take(key);
    }
    take_named_extras();
    if (has_token_table()) in_file(file, [this] { read_token_table(); });
  }

  // With one, transformers reads neither of the next two files.
  [[nodiscard]] bool has_token_table() const { return arguments_.contains("added_tokens_decoder"); }

  void read_special_tokens_map(const ModelFile& file) {
    Arguments map = parse_arguments(file);
    for (auto& [key, value] : map.get_ref<Arguments::object_t&>()) {
      if (value.is_object() && key != kExtra) {
        value["special"] = true;
        value[kFromMap] = true;
      } else if (value.is_array() && (key == kExtra || key == kAdditional)) {
        for (Arguments& token : value) {
          if (token.is_object()) token["special"] = token[kFromMap] = true;
        }
        if (key == kExtra && arguments_.value(kExtra, Arguments()).is_array()) {
          value.insert(value.begin(), arguments_[kExtra].begin(), arguments_[kExtra].end());
        }
      }
      arguments_[key] = std::move(value);
    }
    take_named_extras();
  }

  void read_added_tokens(const ModelFile& file) {
    // Neither the defaults of the class nor the map's additional tokens count as special here.
    // Nor does a token that tokenizer_config.json gives as an object.
    std::set<std::string> special;
    const auto note = [&special](const Arguments& token) {
      if (token.is_string()) special.insert(token.get<std::string>());
      if (token.contains(kFromMap) && token.value("content", Arguments()).is_string()) {
        special.insert(content_of(token));
      }
    };
    for (const std::string_view role : kTokenRoles) note(arguments_.value(role, Arguments()));
    for (const Arguments& token : arguments_.value(kExtra, Arguments())) note(token);
    in_file(file, [&] {
      const JsonDocument document(file.content);
      for (const auto& [content, id] : document.root().members()) {
        const bool is_special = special.contains(content);
        table_[id.whole_number()] = {
            {"content", content}, {"special", is_special}, {"normalized", !is_special}};
      }
    });
  }

  ClassArguments finish(const ClassDefaults& defaults) && {
    ClassArguments config;
    for (const char* key : kSwitches) {
      if (arguments_.contains(key)) config.switches[key] = switch_in(arguments_, key);
    }
    if (const Arguments language = arguments_.value("src_lang", Arguments()); language.is_string())
      config.source_language = language.get<std::string>();
    for (const auto& [id, token] : table_) config.declared_tokens[id] = content_of(token);

    const Arguments named = named_tokens(defaults);
    for (const auto& [role, token] : named.items()) config.named_tokens[role] = content_of(token);
    config.added_tokens = tokens_to_add(named, listed_tokens(defaults));
    config.tokenizer_config = spelled_out(defaults, config);
    return config;
  }

 private:
  Arguments take(const std::string& key) {
    Arguments value = std::move(arguments_[key]);
    arguments_.erase(key);
    return value;
  }

  // The roles that only this model has, such as "image_token".
  [[nodiscard]] std::vector<std::string> own_token_keys() const {
    std::vector<std::string> keys;
    for (const auto& [key, value] : arguments_.items()) {
      const bool is_token =
          value.is_string() || value.contains("__type") || value.contains(kFromMap);
      if (key.ends_with("_token") && !is_role(key) && is_token) keys.push_back(key);
    }
    return keys;
  }

  void take_named_extras() {
    if (arguments_.value(kExtra, Arguments()).is_object()) own_tokens_.update(take(kExtra));
  }

  void read_token_table() {
    for (const auto& [key, token] : arguments_["added_tokens_decoder"].items()) {
      std::uint64_t id = 0;
      const char* const end = key.data() + key.size();
      if (key.empty() || std::from_chars(key.data(), end, id).ptr != end) {
        throw LoadError("added_tokens_decoder: " + in_quotes(key) + " is not an id");
      }
      table_[id] = token;
    }
  }

  [[nodiscard]] Arguments named_tokens(const ClassDefaults& defaults) const {
    Arguments named = Arguments::object();
    for (std::size_t i = 0; i < kTokenRoles.size(); ++i) {
      const std::string role(kTokenRoles[i]);
      const std::string_view usual = defaults.tokens[i];
      const Arguments token =
          arguments_.value(role, usual.empty() ? Arguments() : Arguments(usual));
      const bool strips = i == kMaskRole && defaults.strips_before_mask;
      if ((defaults.makes_objects || strips) && token.is_string()) {
        named[role] = {{"content", token}, {"lstrip", strips}};
        if (strips && defaults.normalizes_mask) named[role]["normalized"] = true;
      } else if (!token.is_null()) {
        named[role] = token;
      }
    }
    for (const std::string& key : own_token_keys()) named[key] = arguments_.at(key);
    named.update(own_tokens_);
    return named;
  }

  [[nodiscard]] Arguments listed_tokens(const ClassDefaults& defaults) const {
    if (arguments_.contains(kExtra) &&
        !(defaults.takes_list_beside_null && arguments_[kExtra].is_null()))
      return arguments_[kExtra];
    if (defaults.listed.empty()) return arguments_.value(kAdditional, Arguments());
    Arguments listed = Arguments::array();
    for (const AddedToken& token : defaults.listed)
      listed.push_back(
          {{"content", token.content}, {"special", token.special}, {"normalized", false}});
    return listed;
  }

  [[nodiscard]] std::vector<AddedToken> tokens_to_add(const Arguments& named,
                                                      const Arguments& listed) const {
    std::set<std::string> named_contents;
    for (const Arguments& token : named) named_contents.insert(content_of(token));
    std::vector<AddedToken> tokens;
    std::set<std::string> in_table;
    for (const auto& [_, token] : table_) {
      tokens.push_back(token_of(token, named_contents.contains(content_of(token))));
      in_table.insert(tokens.back().content);
    }
    // A token that comes again with other flags is added again, and takes those.
    std::set<std::string> seen;
    const auto add = [&](const Arguments& token) {
      const std::string content = content_of(token);
      if (in_table.contains(content) || !seen.insert(identity_of(token)).second) return;
      tokens.push_back(token_of(token, named_contents.contains(content)));
    };
    std::ranges::for_each(named, add);
    std::ranges::for_each(listed, add);
    return tokens;
  }

  std::string spelled_out(const ClassDefaults& defaults, const ClassArguments& config) {
    // The spec takes these in.
    for (const char* key :
         {"added_tokens_decoder", "add_bos_token", "add_eos_token", "add_prefix_space", "legacy"}) {
      arguments_.erase(key);
    }
    for (const auto& [role, content] : config.named_tokens) arguments_[role] = content;
    arguments_.emplace("model_max_length", arguments_.value("max_len", Arguments()));
    arguments_.emplace("padding_side", defaults.pads_left ? "left" : "right");
    Arguments inputs = {"input_ids", "attention_mask"};
    if (defaults.returns_type_ids) inputs.push_back("token_type_ids");
    arguments_.emplace("model_input_names", std::move(inputs));
    return arguments_.dump();
  }

  Arguments arguments_ = Arguments::object();
  Arguments own_tokens_ = Arguments::object();  // By role.
  std::map<std::uint64_t, Arguments> table_;    // By the id that is declared.
};

}  // namespace

ClassArguments read_class_arguments(const ClassDefaults& defaults, const ModelFiles& files,
                                    std::string_view source) {
  ArgumentGatherer gatherer;
  if (files.tokenizer_config) gatherer.read_tokenizer_config(*files.tokenizer_config);
  if (!gatherer.has_token_table()) {
    if (files.special_tokens_map) gatherer.read_special_tokens_map(*files.special_tokens_map);
    if (files.added_tokens) gatherer.read_added_tokens(*files.added_tokens);
  }
  // By now a value belongs to no one file.
  const ModelFile merged{"the config files of " + std::string(source), {}};
  return in_file(merged, [&] { return std::move(gatherer).finish(defaults); });
}

}  // namespace tokserve::tokenizers

#include "tokenizers/formats/config_files.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/formats/read_architecture.hpp"
#include "tokenizers/formats/sentencepiece/reader.hpp"

namespace tokserve::tokenizers {
namespace {

std::string plain_class_name(std::string name) {
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  for (const std::string_view noise : {"tokenizer", "fast", "-", "_"}) {
    for (std::size_t at = 0; (at = name.find(noise, at)) != std::string::npos;)
      name.erase(at, noise.size());
  }
  return name;
}

std::optional<Side> read_side(const JsonNode& node) {
  if (node.string_or("").empty()) return std::nullopt;
  return node.one_of<Side>({{"left", Side::kLeft}, {"right", Side::kRight}});
}

std::optional<std::size_t> read_max_length(const JsonNode& node) {
  if (!node || node.number() < 1 || node.number() > 1e20) return std::nullopt;
  return static_cast<std::size_t>(std::min(node.number(), 1e18));
}

// A config file and its root, which is absent if the file is.
class ParsedFile {
 public:
  explicit ParsedFile(const std::optional<ModelFile>& file) : file_(file) {
    if (file) in_file(*file, [&] { document_.emplace(file->content); });
  }

  // Calls visit(root), even for an absent file.
  template <typename Visit>
  void read(Visit visit) const {
    if (!file_) return visit(JsonNode());
    in_file(*file_, [&] { visit(document_->root()); });
  }

 private:
  const std::optional<ModelFile>& file_;
  std::optional<JsonDocument> document_;
};

ClassNames class_names_in(const ParsedFile& tokenizer_config,
                          const std::optional<ModelFile>& model_config) {
  ClassNames names;
  tokenizer_config.read(
      [&](const JsonNode& root) { names.tokenizer_class = root["tokenizer_class"].string_or(""); });
  try {
    ParsedFile(model_config).read([&](const JsonNode& root) {
      names.model_type = root["model_type"].string_or("");
      if (names.tokenizer_class.empty() && root["tokenizer_class"].is_string())
        names.tokenizer_class = root["tokenizer_class"].string();
    });
  } catch (const LoadError&) {
    if (names.tokenizer_class.empty()) throw;  // Otherwise the tokenizer can do without the file.
  }
  return names;
}

// Version 4 takes extra_special_tokens only as an object of the config.
bool is_refused_by_version_4(const DeclaredTokens& tokens) {
  return (tokens.in_config.has_extra && !tokens.in_config.has_extra_object) ||
         (tokens.in_map.has_extra && !tokens.table);
}

void read_defaults(const JsonNode& root, ConfigFiles& config) {
  const bool has_older_key = config.tokenizer_class && !root.has("model_max_length");
  config.model_max_length = read_max_length(root[has_older_key ? "max_len" : "model_max_length"]);
  config.truncation_side = read_side(root["truncation_side"]);
  config.padding_side = read_side(root["padding_side"]);
  if (const JsonNode names = root["model_input_names"]) {
    config.model_input_names.emplace();
    for (const JsonNode& name : names.elements())
      config.model_input_names->push_back(name.string());
  }
  config.split_special_tokens = root["split_special_tokens"].flag().value_or(false);
  const JsonNode cleans_up = root["clean_up_tokenization_spaces"];
  config.cleans_up_spaces = cleans_up.is_boolean() && cleans_up.flag() == true;
}

// Where the versions differ, a value that the config gives is taken.
BertOverrides read_bert_overrides(const JsonNode& root,
                                  const std::optional<TokenizerClass>& known) {
  const auto is_taken = [&](Switch which) { return !known || known->either_takes(which); };
  const auto value = [&](Switch which, std::string_view key) -> std::optional<bool> {
    if (!is_taken(which)) return std::nullopt;
    if (const auto given = root[key].flag(); given || !known) return given;
    return known->agreed(which, std::nullopt);
  };
  BertOverrides bert;
  bert.lowercase = value(Switch::kLowercase, "do_lower_case");
  bert.handle_chinese_chars = value(Switch::kChineseChars, "tokenize_chinese_chars");
  const bool has_default = known && known->agreed(Switch::kStripAccents, std::nullopt).has_value();
  if (is_taken(Switch::kStripAccents) && (has_default || root.has("strip_accents")))
    bert.strip_accents.emplace(root["strip_accents"].flag());
  return bert;
}

void read_class_template(const JsonNode& root, const TokenizerClass& known, ConfigFiles& config) {
  using enum ConfigFiles::Template;
  const std::string_view name = known.in_4->name == known.in_5->name ? known.in_4->name : "";
  if (name == "NllbTokenizer") {
    config.source_language = root["src_lang"].string_or("eng_Latn");
    const bool is_legacy = root["legacy_behaviour"].flag().value_or(false);
    config.class_template = is_legacy ? kLanguageLast : kLanguageFirst;
  } else if (name == "MBartTokenizer" || name == "MBart50Tokenizer") {
    config.source_language = root["src_lang"].string_or("en_XX");
    config.class_template = name == "MBartTokenizer" ? kLanguageLast : kLanguageFirst;
  } else if (config.add_eos_token != true) {
    // Version 5 goes by the defaults of these classes, whatever the config says.
    if (config.add_bos_token != true && known.agreed(ClassTraits::kPutsNoTokens) == true)
      config.class_template = kNoTokens;
    if (config.add_bos_token != false && known.agreed(ClassTraits::kPutsBosFirst) == true)
      config.class_template = kBosFirst;
  }
}

void read_switches(const JsonNode& root, ConfigFiles& config) {
  const std::optional<TokenizerClass>& known = config.tokenizer_class;
  config.bert = read_bert_overrides(root, known);
  config.add_prefix_space = root["add_prefix_space"].flag();
  const bool is_generic = known ? known->in_4->name == kGenericClass
                                : config.model_class == plain_class_name("TokenizersBackend");
  if (!is_generic) config.legacy = root["legacy"].flag();
  if (known ? known->in_4->has(ClassTraits::kFollowsAddBos) : !is_generic) {
    config.add_bos_token = root["add_bos_token"].flag();
    config.add_eos_token = root["add_eos_token"].flag();
  }
  if (!known) return;
  config.pre_tokenizer = {known->agreed(Switch::kPrefixSpace, config.add_prefix_space),
                          root["fix_mistral_regex"].flag().value_or(false)};
  config.post_processor = {known->agreed(Switch::kProcessorPrefixSpace, config.add_prefix_space),
                           known->agreed(Switch::kTrimOffsets, root["trim_offsets"].flag())};
  read_class_template(root, *known, config);
  if (known->agreed(ClassTraits::kAddsExtraIds) == true)
    config.tokens.extra_ids = read_extra_ids(root["extra_ids"]);
}

// Whether config.json is one for which both versions heed fix_mistral_regex.
bool may_have_broken_regex(const JsonNode& root) {
  if (!root) return false;
  const std::string version = root["transformers_version"].string_or("");
  if (version.empty()) return true;
  unsigned major = 0;
  std::from_chars(version.data(), version.data() + version.size(), major);
  constexpr std::array<std::string_view, 6> kTypes = {"",        "mistral",   "mistral3",
                                                      "voxtral", "ministral", "pixtral"};
  return major < 5 && std::ranges::count(kTypes, root["model_type"].string_or("")) > 0;
}

}  // namespace

std::uint64_t read_extra_ids(const JsonNode& count) {
  constexpr std::uint64_t kMost = 100'000;
  if (!count) return 100;
  if (count.whole_number() > kMost) count.fail("must be at most " + std::to_string(kMost));
  return count.whole_number();
}

ClassNames read_class_names(const ModelFiles& files) {
  return class_names_in(ParsedFile(files.tokenizer_config), files.config);
}

ConfigFiles read_config_files(const ModelFiles& files) {
  ConfigFiles config;
  config.architecture = read_architecture(files);
  const ParsedFile tokenizer_config(files.tokenizer_config);
  tokenizer_config.read([&](const JsonNode& root) {
    config.tokens.in_config = read_special_token_keys(root, DeclaredToken::Form::kObjectInConfig);
    if (const JsonNode table = root["added_tokens_decoder"])
      config.tokens.table = read_token_table(table);
    config.model_class = plain_class_name(root["tokenizer_class"].string_or(""));
  });
  ParsedFile(files.special_tokens_map).read([&](const JsonNode& root) {
    config.tokens.in_map = read_special_token_keys(root, DeclaredToken::Form::kObjectInMap);
  });

  const ClassNames names = class_names_in(tokenizer_config, files.config);
  if (config.model_class.empty()) config.model_class = plain_class_name(names.model_type);
  // The readers of vocabulary files and of SentencePiece do the work of the class.
  if (!files.class_arguments && !is_sentencepiece(files) && !is_refused_by_version_4(config.tokens))
    config.tokenizer_class = find_tokenizer_class(names);

  tokenizer_config.read([&](const JsonNode& root) {
    read_defaults(root, config);
    read_switches(root, config);
  });
  if (bool& fixes = config.pre_tokenizer.fixes_mistral_regex; fixes)
    ParsedFile(files.config).read([&](const JsonNode& root) {
      fixes = may_have_broken_regex(root);
    });
  if (config.tokenizer_class && !config.tokens.table && files.added_tokens) {
    ParsedFile(files.added_tokens).read([&](const JsonNode& root) {
      for (const auto& [content, id] : root.members_as_written())
        config.tokens.added_tokens_json[id.whole_number()] = content;
    });
  }
  ParsedFile(files.sentence_bert_config).read([&](const JsonNode& root) {
    config.max_seq_length = read_max_length(root["max_seq_length"]);
  });
  return config;
}

}  // namespace tokserve::tokenizers

#include "tokenizers/formats/older_layout.hpp"

#include <string>
#include <utility>
#include <vector>

#include "tokenizers/formats/older_class.hpp"
#include "tokenizers/formats/older_config.hpp"
#include "tokenizers/formats/older_vocabulary.hpp"
#include "tokenizers/support/messages.hpp"

namespace tokserve {
namespace {

// In these, every value is JSON already.
using JsonMembers = std::vector<std::pair<std::string_view, std::string>>;

std::string json_object(const JsonMembers& members) {
  std::string json = "{";
  for (const auto& [key, value] : members) {
    json.append(json.size() > 1 ? "," : "").append(as_json_string(key)).append(":").append(value);
  }
  return json + '}';
}

std::string json_list(const std::vector<std::string>& elements) {
  std::string json = "[";
  for (const std::string& element : elements)
    json.append(json.size() > 1 ? "," : "").append(element);
  return json + ']';
}

std::string json_flag(bool flag) { return flag ? "true" : "false"; }

std::string byte_level_json(bool add_prefix_space) {
  return json_object({{"type", R"("ByteLevel")"},
                      {"add_prefix_space", json_flag(add_prefix_space)},
                      {"trim_offsets", "true"},
                      {"use_regex", "true"}});
}

// Writes the parts of a tokenizer.json, as the constructor of the class sets them.
class OlderPipeline {
 public:
  OlderPipeline(OlderClass kind, const OlderConfig& config, OlderVocabulary vocabulary)
      : kind_(kind), config_(config), vocabulary_(std::move(vocabulary)) {}

  std::string word_piece(const ModelFile& file) && {
    const std::string& unknown = named("unk_token");
    if (!vocabulary_.ids.contains(unknown)) {
      throw LoadError(file.name + ": it lacks the unknown token " + in_quotes(unknown));
    }
    const auto strip = config_.strip_accents;
    return whole({{"normalizer",
                   json_object({{"type", R"("BertNormalizer")"},
                                {"clean_text", "true"},
                                {"handle_chinese_chars", json_flag(config_.handle_chinese_chars)},
                                {"strip_accents", strip ? json_flag(*strip) : "null"},
                                {"lowercase", json_flag(config_.lowercase)}})},
                  {"pre_tokenizer", R"({"type":"BertPreTokenizer"})"},
                  {"decoder", R"({"type":"WordPiece","prefix":"##","cleanup":true})"}},
                 {{"type", R"("WordPiece")"},
                  {"unk_token", as_json_string(unknown)},
                  {"continuing_subword_prefix", R"("##")"},
                  {"max_input_chars_per_word", "100"},
                  {"vocab", std::move(vocabulary_.json)}});
  }

  std::string byte_pairs(const ModelFile& merges) && {
    return whole({{"pre_tokenizer", byte_level_json(config_.add_prefix_space)},
                  {"decoder", byte_level_json(true)}},
                 {{"type", R"("BPE")"},
                  {"vocab", std::move(vocabulary_.json)},
                  {"merges", read_merges_txt(merges)}});
  }

 private:
  std::string whole(JsonMembers parts, const JsonMembers& model) {
    parts.emplace_back("version", R"("1.0")");
    parts.emplace_back("added_tokens", number_added_tokens());
    parts.emplace_back("post_processor", post_processor());
    parts.emplace_back("model", json_object(model));
    return json_object(parts);
  }

  // A new token takes the next free id, whatever its file declares.
  std::string number_added_tokens() {
    std::vector<std::string> tokens;
    for (const AddedToken& token : config_.added_tokens) {
      if (token.content.empty()) continue;
      const auto entry = vocabulary_.ids.emplace(token.content, vocabulary_.ids.size()).first;
      tokens.push_back(json_object({{"id", std::to_string(entry->second)},
                                    {"content", as_json_string(token.content)},
                                    {"single_word", json_flag(token.single_word)},
                                    {"lstrip", json_flag(token.lstrip)},
                                    {"rstrip", json_flag(token.rstrip)},
                                    {"normalized", json_flag(token.normalized)},
                                    {"special", json_flag(token.special)}}));
    }
    return json_list(tokens);
  }

  [[nodiscard]] std::string post_processor() const {
    switch (kind_) {
      case OlderClass::kMpNet: return roberta_processor(true, false);
      case OlderClass::kRoberta:
        return roberta_processor(config_.trim_offsets, config_.add_prefix_space);
      case OlderClass::kGpt2: {
        const auto role_if = [this](bool is_added, std::string_view role) {
          return is_added && config_.named_tokens.contains(role) ? role : "";
        };
        const std::string_view first = role_if(config_.add_bos_token, "bos_token");
        return template_processor(first, role_if(config_.add_eos_token, "eos_token"), first);
      }
      case OlderClass::kBert:
      case OlderClass::kDistilBert: break;
    }
    return template_processor("cls_token", "sep_token", "");
  }

  [[nodiscard]] std::string roberta_processor(bool trim_offsets, bool add_prefix_space) const {
    const auto with_id = [this](std::string_view role) {
      return json_list({as_json_string(named(role)), id_of(role)});
    };
    return json_object({{"type", R"("RobertaProcessing")"},
                        {"sep", with_id("sep_token")},
                        {"cls", with_id("cls_token")},
                        {"trim_offsets", json_flag(trim_offsets)},
                        {"add_prefix_space", json_flag(add_prefix_space)}});
  }

  // The arguments are roles, or empty for no token.
  [[nodiscard]] std::string template_processor(std::string_view before_first,
                                               std::string_view after_each,
                                               std::string_view before_second) const {
    const auto add_text = [](std::vector<std::string>& items, std::string_view before,
                             std::string_view text, std::string_view after, const char* type_id) {
      for (const std::string_view name : {before, text, after}) {
        if (name.empty()) continue;
        const std::string item = json_object({{"id", as_json_string(name)}, {"type_id", type_id}});
        items.push_back(json_object({{name == text ? "Sequence" : "SpecialToken", item}}));
      }
    };
    std::vector<std::string> single;
    add_text(single, before_first, "A", after_each, "0");
    std::vector<std::string> pair = single;
    add_text(pair, before_second, "B", after_each, "1");

    JsonMembers special_tokens;
    for (const std::string_view role : {before_first, after_each}) {
      if (role.empty()) continue;
      special_tokens.emplace_back(
          role, json_object({{"id", as_json_string(role)},
                             {"ids", json_list({id_of(role)})},
                             {"tokens", json_list({as_json_string(named(role))})}}));
    }
    return json_object({{"type", R"("TemplateProcessing")"},
                        {"single", json_list(single)},
                        {"pair", json_list(pair)},
                        {"special_tokens", json_object(special_tokens)}});
  }

  [[nodiscard]] const std::string& named(std::string_view role) const {
    const auto found = config_.named_tokens.find(role);
    if (found != config_.named_tokens.end() && !found->second.empty()) return found->second;
    throw NeedsConversion("its config files leave it without a " + std::string(role));
  }
  [[nodiscard]] std::string id_of(std::string_view role) const {
    return std::to_string(vocabulary_.ids.at(named(role)));
  }

  OlderClass kind_;
  const OlderConfig& config_;
  OlderVocabulary vocabulary_;
};

const ModelFile& needed_file(const FoundFiles& found, std::string_view name) {
  if (const auto file = found.find(name); file != found.end()) return file->second;
  throw NeedsConversion("it lacks the " + std::string(name) + " that its class needs instead");
}

void convert_files(const FoundFiles& found, std::string_view source, ModelFiles& files) {
  if (!found.contains("vocab.txt") && !found.contains("vocab.json")) {
    throw NeedsConversion("no vocab.txt or vocab.json either");
  }
  const OlderClass kind = choose_older_class(files);
  const auto added = found.find("added_tokens.json");
  OlderConfig config =
      read_older_config(kind, files, added != found.end() ? &added->second : nullptr, source);

  if (is_word_piece(kind)) {
    const ModelFile& vocab = needed_file(found, "vocab.txt");
    files.tokenizer = {vocab.name,
                       OlderPipeline(kind, config, read_vocab_txt(vocab)).word_piece(vocab)};
  } else {
    const ModelFile& vocab = needed_file(found, "vocab.json");
    const ModelFile& merges = needed_file(found, "merges.txt");
    files.tokenizer = {vocab.name + " with merges.txt",
                       OlderPipeline(kind, config, read_vocab_json(vocab)).byte_pairs(merges)};
  }
  std::string name = files.tokenizer_config ? files.tokenizer_config->name : std::string(source);
  files.tokenizer_config = {std::move(name), std::move(config.tokenizer_config)};
  files.special_tokens_map.reset();
}

std::string as_shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + '\'';
}

}  // namespace

void convert_older_layout(const FoundFiles& found, std::string_view source, ModelFiles& files) {
  check_has_fast_class(files, source);
  try {
    convert_files(found, source, files);
  } catch (const NeedsConversion& error) {
    refuse_older_layout(source, error.what());
  }
}

void refuse_older_layout(std::string_view source, std::string_view reason) {
  const bool is_url = source.find("://") != std::string_view::npos;
  throw LoadError(std::string(source) + " has no tokenizer.json, and " + std::string(reason) +
                  ". Convert it, and serve the new folder: python -c 'import sys, transformers; "
                  "transformers.AutoTokenizer.from_pretrained(sys.argv[1])"
                  ".save_pretrained(sys.argv[2])' " +
                  (is_url ? "DOWNLOADED_FOLDER" : as_shell_word(source)) + " converted");
}

}  // namespace tokserve

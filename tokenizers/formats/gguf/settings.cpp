#include "tokenizers/formats/gguf/settings.hpp"

#include <cstddef>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/messages.hpp"

namespace tokserve::tokenizers::gguf {
namespace {

Settings bpe_defaults(const Metadata& metadata, bool is_gemma) {
  const std::string_view name =
      is_gemma ? "gemma4" : metadata.string("tokenizer.ggml.pre").value_or("");
  if (name.empty()) {
    throw LoadError(
        "it names no pre-tokenizer (tokenizer.ggml.pre), so its ids would be a guess; convert the "
        "model again, or use its tokenizer.json");
  }
  Settings settings;
  settings.type = VocabularyType::kBpe;
  const PreTokenizerType& pre = settings.pre_tokenizer = find_pre_tokenizer(name);
  if (!is_gemma) settings.bos = settings.eos = 11;  // Falcon's.
  if (pre.has(PreTokenizerType::kHasNoDefaultBos)) settings.bos.reset();
  settings.adds_bos = pre.has(PreTokenizerType::kAddsBos);
  settings.adds_separator = pre.has(PreTokenizerType::kAddsSep);
  settings.cleans_spaces = pre.has(PreTokenizerType::kCleansSpaces);
  return settings;
}

Settings defaults_of_type(const Metadata& metadata) {
  const auto model = metadata.string("tokenizer.ggml.model");
  if (!model) {
    throw LoadError(metadata.number("split.no").value_or(0) > 0
                        ? "it is a later part of a split GGUF file; use the first, -00001-of-"
                        : "it has no vocabulary (tokenizer.ggml.model)");
  }
  if (model == "gpt2" || model == "gemma4") return bpe_defaults(metadata, model == "gemma4");

  Settings settings;
  if (model == "llama") {
    settings.type = VocabularyType::kSpm;
    settings.unknown = 0;
    settings.bos = 1;
    settings.eos = 2;
    settings.adds_bos = settings.adds_space_prefix = true;
  } else if (model == "bert") {
    settings.type = VocabularyType::kWpm;
    settings.padding = 0;
    settings.unknown = 100;
    settings.bos = 101;
    settings.separator = 102;
    settings.mask = 103;
    settings.cleans_spaces = true;
  } else if (model == "t5") {
    settings.type = VocabularyType::kUgm;
    settings.padding = 0;
    settings.eos = 1;
    settings.unknown = 2;
    settings.adds_eos = true;
  } else {
    throw LoadError("its type of vocabulary " + in_quotes(*model) +
                    " (tokenizer.ggml.model) is not supported");
  }
  return settings;
}

void read_prepend_scheme(const Metadata& metadata, Settings& settings) {
  const std::string key = "tokenizer.ggml.metaspace.prepend_scheme";
  const std::string_view scheme = metadata.string(key).value_or("never");
  const bool is_spm = settings.type == VocabularyType::kSpm;
  settings.prefixes_only_start = is_spm && scheme == "first";
  if (scheme == "never" || (is_spm && (scheme == "first" || scheme == "always"))) return;
  throw LoadError(key + " " + in_quotes(scheme) + " is not supported for its type of vocabulary");
}

}  // namespace

Settings read_settings(const Metadata& metadata) {
  Settings settings = defaults_of_type(metadata);
  const std::size_t count = metadata.size_of("tokenizer.ggml.tokens");
  const auto read_id = [&](std::string_view role, std::optional<TokenId>& id) {
    const auto given = metadata.number("tokenizer.ggml." + std::string(role) + "_token_id");
    if (given && *given < count) id = static_cast<TokenId>(*given);
    if (id >= count) id.reset();
  };
  read_id("bos", settings.bos);
  read_id("eos", settings.eos);
  read_id("unknown", settings.unknown);
  read_id("seperator", settings.separator);  // So the format spells it.
  read_id("padding", settings.padding);
  read_id("mask", settings.mask);

  const auto read_switch = [&](std::string_view key, bool& value) {
    value = metadata.boolean("tokenizer.ggml." + std::string(key)).value_or(value);
  };
  read_switch("add_bos_token", settings.adds_bos);
  read_switch("add_eos_token", settings.adds_eos);
  read_switch("add_sep_token", settings.adds_separator);
  read_switch("add_space_prefix", settings.adds_space_prefix);
  read_switch("clean_spaces", settings.cleans_spaces);
  if (settings.pre_tokenizer.has(PreTokenizerType::kIsGemma)) settings.adds_bos = true;
  read_prepend_scheme(metadata, settings);
  return settings;
}

}  // namespace tokserve::tokenizers::gguf

#include "tokenizers/formats/older_class.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>

#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/support/messages.hpp"

namespace tokserve {
namespace {

using enum OlderClass;

struct NamedClass {
  std::string_view name;
  OlderClass kind;
};

constexpr auto kByClassName = std::to_array<NamedClass>({
    {"BertTokenizer", kBert},
    {"ConvBertTokenizer", kBert},
    {"ElectraTokenizer", kBert},
    {"LayoutLMTokenizer", kBert},
    {"MobileBertTokenizer", kBert},
    {"SqueezeBertTokenizer", kBert},
    {"DistilBertTokenizer", kDistilBert},
    {"MPNetTokenizer", kMpNet},
    {"GPT2Tokenizer", kGpt2},
    {"RobertaTokenizer", kRoberta},
    {"BartTokenizer", kRoberta},
    {"LEDTokenizer", kRoberta},
    {"LongformerTokenizer", kRoberta},
});

constexpr auto kByModelType = std::to_array<NamedClass>({
    {"bert", kBert},          {"convbert", kBert},
    {"distilbert", kBert},    {"electra", kBert},
    {"ernie", kBert},         {"layoutlm", kBert},
    {"megatron-bert", kBert}, {"mobilebert", kBert},
    {"squeezebert", kBert},   {"mpnet", kMpNet},
    {"gpt2", kGpt2},          {"gpt_neo", kGpt2},
    {"gptj", kGpt2},          {"opt", kGpt2},
    {"bart", kRoberta},       {"data2vec-text", kRoberta},
    {"led", kRoberta},        {"longformer", kRoberta},
    {"roberta", kRoberta},
});

OlderClass look_up(std::span<const NamedClass> table, std::string_view key, std::string_view name) {
  const auto found = std::ranges::find(table, name, &NamedClass::name);
  if (found != table.end()) return found->kind;
  throw NeedsConversion("its " + std::string(key) + " " + in_quotes(name) +
                        " is not one that can be read without it");
}

}  // namespace

OlderClass choose_older_class(const ModelFiles& files) {
  std::string class_name;
  std::string model_type;
  if (const auto& file = files.tokenizer_config) {
    in_file(*file, [&] {
      class_name = JsonDocument(file->content).root()["tokenizer_class"].string_or("");
    });
  }
  if (const auto& file = files.config) {
    in_file(*file, [&] {
      const JsonDocument config(file->content);
      if (class_name.empty()) class_name = config.root()["tokenizer_class"].string_or("");
      model_type = config.root()["model_type"].string_or("");
    });
  }
  if (class_name.empty() && model_type.empty()) {
    throw NeedsConversion(
        "neither a tokenizer_class in tokenizer_config.json nor a model_type in config.json says "
        "what kind it is");
  }

  // For some types transformers overrules the class, so the type must be known even beside one.
  std::optional<OlderClass> of_type;
  if (!model_type.empty()) of_type = look_up(kByModelType, "model_type", model_type);
  if (class_name.empty()) return *of_type;
  if (class_name.ends_with("TokenizerFast")) class_name.resize(class_name.rfind("Fast"));
  return look_up(kByClassName, "tokenizer_class", class_name);
}

}  // namespace tokserve

#include "tokenizers/formats/vocabulary_files/known_class.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/messages.hpp"
#include "tokenizers/formats/config_files.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/json_document.hpp"

namespace tokserve::tokenizers {
namespace {

using enum KnownClass;

struct NamedClass {
  std::string_view name;
  KnownClass kind;
};

constexpr auto kByClassName = std::to_array<NamedClass>({
    {"BertTokenizer", kBert},
    {"ConvBertTokenizer", kBert},
    {"ElectraTokenizer", kBert},
    {"LayoutLMTokenizer", kBert},
    {"LxmertTokenizer", kBert},
    {"MobileBertTokenizer", kBert},
    {"SqueezeBertTokenizer", kBert},
    {"DistilBertTokenizer", kDistilBert},
    {"MPNetTokenizer", kMpNet},
    {"GPT2Tokenizer", kGpt2},
    {"RobertaTokenizer", kRoberta},
    {"BartTokenizer", kRoberta},
    {"MvpTokenizer", kRoberta},
    {"LEDTokenizer", kRoberta},
    {"LongformerTokenizer", kRoberta},
});

// The second entry of auto_map names the fast class.
bool has_only_python_code(const ModelFiles& files) {
  if (!files.tokenizer_config) return false;
  return in_file(*files.tokenizer_config, [&] {
    const JsonDocument config(files.tokenizer_config->content);
    JsonNode classes = config.root()["auto_map"];
    if (classes.is_object()) classes = classes["AutoTokenizer"];
    return classes.is_list() && classes.elements().size() == 2 && !classes.elements()[1];
  });
}

}  // namespace

void check_has_fast_class(const ModelFiles& files, std::string_view source) {
  const std::string name = class_without_tokenizer_json(read_class_names(files));
  if (!is_python_only(name) && !has_only_python_code(files)) return;
  throw LoadError(std::string(source) + ": its tokenizer class" +
                  (name.empty() ? "" : " " + in_quotes(name)) +
                  " is not supported. It is written in Python alone, and has no tokenizer.json "
                  "that it could be converted to");
}

KnownClass choose_known_class(const ModelFiles& files) {
  const ClassNames names = read_class_names(files);
  if (names.tokenizer_class.empty() && names.model_type.empty()) {
    throw NeedsConversion(
        "neither a tokenizer_class in tokenizer_config.json nor a model_type in config.json says "
        "what kind it is");
  }
  const std::string name = class_without_tokenizer_json(names);
  const auto* const found = std::ranges::find(kByClassName, name, &NamedClass::name);
  if (found != kByClassName.end()) return found->kind;
  const bool is_named = !name.empty() && names.tokenizer_class.starts_with(name);
  throw NeedsConversion((is_named ? "its tokenizer_class " + in_quotes(name)
                                  : "its model_type " + in_quotes(names.model_type)) +
                        " is not one that can be read without it");
}

}  // namespace tokserve::tokenizers

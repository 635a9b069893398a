#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/utf8.hpp"
#include "tokenizers/formats/tokenizer_json/components.hpp"
#include "tokenizers/formats/tokenizer_json/version_2.hpp"
#include "tokenizers/pre_tokenizers/word_splitter.hpp"

namespace tokserve::tokenizers {
namespace {

using PreTokenizerList = std::vector<spec::PreTokenizer>;

bool is_split_at(const spec::PreTokenizer& step, std::string_view pattern, bool is_regex,
                 SplitBehavior behavior) {
  const auto* split = std::get_if<spec::Split>(&step);
  return split != nullptr && split->pattern.text == pattern &&
         split->pattern.is_regex == is_regex && split->behavior == behavior && !split->invert;
}

// Such a step cuts a text and its byte-level spelling in the same places.
bool splits_only_at_ascii_digits(const JsonNode& step) {
  constexpr std::string_view kDigit = "[0-9]";
  if (step["type"].string() != "Split" || !step["pattern"]["Regex"]) return false;
  const std::string regex = read_pattern(step["pattern"]).text;
  std::string_view rest = regex;
  while (rest.starts_with(kDigit)) rest.remove_prefix(kDigit.size());
  return !regex.empty() && rest.empty();
}

// Digits after ByteLevel is saved as a Split at [0-9], the only kind that lacks the key `invert`.
// They give the same ids, but Digits also ends a word at the bytes that are spelled as ² or ½.
// Returns the place of the first such Digits, or else the end.
PreTokenizerList::iterator restore_digits(const JsonNode& node, PreTokenizerList& steps) {
  auto first = steps.end();
  if (!node["pretokenizers"]) return first;
  const std::vector<JsonNode> listed = node["pretokenizers"].elements();
  auto step = steps.end();
  for (auto one = listed.rbegin(); one != listed.rend() && splits_only_at_ascii_digits(*one);
       ++one) {
    --step;
    const bool is_individual = is_split_at(*step, "[0-9]", true, SplitBehavior::kIsolated);
    const bool is_digits =
        is_individual || is_split_at(*step, "[0-9]", true, SplitBehavior::kContiguous);
    if (!is_digits || one->has("invert")) continue;
    *step = spec::Digits{is_individual};
    first = step;
  }
  return first;
}

void restore_byte_level(const JsonNode& node, PreTokenizerList& steps) {
  const auto place = restore_digits(node, steps);
  if (place != steps.begin() &&
      is_split_at(place[-1], kGpt2Regex, true, SplitBehavior::kIsolated)) {
    place[-1] = spec::ByteLevel{.use_regex = true};
  } else {
    steps.insert(place, spec::ByteLevel{.use_regex = false});
  }
}

void restore_prefix_space(PreTokenizerList& steps) {
  if (auto* byte_level = steps.empty() ? nullptr : std::get_if<spec::ByteLevel>(steps.data())) {
    byte_level->add_prefix_space = true;
  } else {
    // With a space for its marker, the prefix is all that it does.
    steps.insert(steps.begin(),
                 spec::Metaspace{U' ', spec::PrependScheme::kAlways, /*split=*/false});
  }
}

void restore_metaspace(const JsonNode& node, PreTokenizerList& steps) {
  spec::Metaspace metaspace;
  metaspace.replacement = node["replacement"].character();
  metaspace.prepend_scheme = read_prepend_scheme(node["prepend"]);
  metaspace.split =
      !steps.empty() && is_split_at(steps.front(), utf8::encode(metaspace.replacement), false,
                                    SplitBehavior::kMergedWithNext);
  if (metaspace.split) steps.erase(steps.begin());
  steps.insert(steps.begin(), metaspace);

  if (!node["whitespace_match"].one_of<bool>({{"only_space", false}, {"any_unicode", true}}))
    return;
  if (metaspace.split && metaspace.prepend_scheme == spec::PrependScheme::kAlways) {
    steps.insert(steps.begin(), spec::WhitespaceSplit{});
  } else {
    const bool keeps_start = metaspace.prepend_scheme == spec::PrependScheme::kFirst;
    steps.insert(steps.begin(), spec::CollapseWhitespace{metaspace.replacement, keeps_start});
  }
}

bool can_span_marker(const spec::Model& model, const std::string& marker) {
  const auto* bpe = std::get_if<BpeDefinition>(&model);
  const Vocabulary& vocabulary = spec::vocabulary_of(model);
  // Other models treat the ends of a word apart.
  bool spans =
      bpe != nullptr ? bpe->has_affixes() : !std::holds_alternative<UnigramDefinition>(model);
  vocabulary.for_each([&](std::string_view token, TokenId /*id*/) {
    spans = spans || token.find(marker, 1) != std::string_view::npos;
  });
  return spans || !vocabulary.find(marker);
}

// tokenizers 1.0 cannot run a Metaspace after another pre-tokenizer, but saves it, without `split`.
void refuse_lost_split(const JsonNode& node, const spec::Model& model) {
  const std::string type = node["type"].string();
  if (type == "Sequence") {
    for (const JsonNode& inner : node["pretokenizers"].elements()) refuse_lost_split(inner, model);
  } else if (type == "Metaspace" && !node["split"] &&
             can_span_marker(model, node["replacement"].string())) {
    node["split"].fail(
        "is missing, and the ids depend on it. tokenizers 1.0 drops it on saving; copy it from the "
        "original file");
  }
}

}  // namespace

spec::Steps<spec::PreTokenizer> read_pre_tokenizer_2(const JsonNode& root,
                                                     const spec::Model& model) {
  const JsonNode node = root["pre_tokenizer"];
  spec::Steps<spec::PreTokenizer> read = read_pre_tokenizer(node);
  if (node) refuse_lost_split(node, model);
  if (std::holds_alternative<BpeDefinition>(model) && root["model"]["byte_level"].boolean())
    restore_byte_level(node, read.steps);
  if (const JsonNode piece = root["piece_normalizer"]) {
    if (const std::string& type = piece["type"].string(); type == "Metaspace") {
      restore_metaspace(piece, read.steps);
    } else if (type == "PrefixSpace") {
      restore_prefix_space(read.steps);
    } else {
      refuse_type(piece, type);
    }
  }
  if (read.first_of_sequence || read.steps.size() > 1) read.first_of_sequence = 1;
  return read;
}

}  // namespace tokserve::tokenizers

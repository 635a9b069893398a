#include "tokenizers/formats/components.hpp"
#include "tokenizers/pre_tokenizers/class_splitter.hpp"
#include "tokenizers/pre_tokenizers/rewriters.hpp"
#include "tokenizers/pre_tokenizers/split.hpp"
#include "tokenizers/pre_tokenizers/word_splitter.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve {
namespace {

using Role = Stage::Role;
using Where = PrefixOptions::Where;

// The split of Mistral's Tekken tokenizers, which their first tokenizer.json files got wrong.
constexpr std::string_view kMistralRegex =
    R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+)"
    R"(|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*)"
    R"(|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

SplitBehavior read_behavior(const JsonNode& node) {
  using enum SplitBehavior;
  return node.one_of<SplitBehavior>({{"Removed", kRemoved},
                                     {"Isolated", kIsolated},
                                     {"MergedWithPrevious", kMergedWithPrevious},
                                     {"MergedWithNext", kMergedWithNext},
                                     {"Contiguous", kContiguous}});
}

class StageReader {
 public:
  StageReader(const PreTokenizerOverrides& overrides, const LoadOptions& options)
      : overrides_(overrides), options_(options) {}

  void read(const JsonNode& node, bool stands_alone) {
    const std::string& type = node["type"].string();
    if (type == "Sequence") {
      bool replaces_next = stands_alone && overrides_.fixes_mistral_regex;
      for (const JsonNode& inner : node["pretokenizers"].elements()) {
        if (std::exchange(replaces_next, false)) {
          add_isolating_split(kMistralRegex);
        } else {
          read(inner, false);
        }
      }
    } else if (type == "ByteLevel") {
      read_byte_level(node, stands_alone);
    } else if (type == "Metaspace") {
      read_metaspace(node);
    } else if (type == "Split") {
      read_split(node);
    } else if (type == "WhitespaceSplit") {
      stages_.push_back(
          {split_at(unicode::whitespace(), SplitBehavior::kRemoved), Role::kWhitespaceSplit});
    } else {
      stages_.push_back({read_simple_splitter(node, type)});
    }
  }

  std::vector<Stage> take() { return std::move(stages_); }

 private:
  void add_isolating_split(std::string_view regex) {
    constexpr SplitBehavior kBehavior = SplitBehavior::kIsolated;
    PreTokenizerPtr split =
        options_.tuned ? make_word_splitter(regex, kBehavior, false, options_.kernel) : nullptr;
    if (!split) {
      split =
          make_split(make_regex_pattern(regex, options_.kernel, options_.tuned), kBehavior, false);
    }
    stages_.push_back({std::move(split)});
  }

  void read_byte_level(const JsonNode& node, bool stands_alone) {
    bool adds_prefix = node["add_prefix_space"].boolean();
    if (stands_alone) adds_prefix = overrides_.add_prefix_space.value_or(adds_prefix);
    if (adds_prefix || stands_alone) {
      stages_.push_back({make_prefix_space({adds_prefix ? Where::kEveryPiece : Where::kNowhere, ' ',
                                            stands_alone}),
                         Role::kPrefix});
    }
    if (node["use_regex"].boolean_or(true)) add_isolating_split(known_regexes().front().source);
    stages_.push_back({make_byte_speller(), Role::kByteSpeller});
  }

  void read_metaspace(const JsonNode& node) {
    const char32_t marker = node["replacement"].character();
    const PrependScheme scheme = read_prepend_scheme(node);
    if (scheme == PrependScheme::kAlways) {
      stages_.push_back({make_prefix_space({Where::kEveryPiece, marker}), Role::kPrefix});
    } else if (scheme == PrependScheme::kFirst) {
      stages_.push_back({make_prefix_space({Where::kStartOfText, marker}), Role::kPrefixAtStart});
    }
    if (node["split"].boolean_or(true)) {
      stages_.push_back(
          {split_at(CodePointSet::of(std::u32string{' ', marker}), SplitBehavior::kMergedWithNext),
           Role::kMetaspaceSplit});
    }
    stages_.push_back({make_space_marker(marker), Role::kSpaceMarker, marker});
  }

  // Follows the isolating splits, and tells when the last few stages and this one are the chain.
  bool ends_known_chain(const JsonNode& pattern) {
    if (stages_.size() != chain_end_) chain_.clear();
    chain_.push_back(pattern["Regex"].string_or(""));
    chain_end_ = stages_.size() + 1;
    const auto known = known_chain();
    if (chain_.size() < known.size() ||
        !std::ranges::equal(std::span(chain_).last(known.size()), known)) {
      return false;
    }
    chain_.clear();
    return true;
  }

  void read_split(const JsonNode& node) {
    const SplitBehavior behavior = read_behavior(node["behavior"]);
    const bool invert = node["invert"].boolean();
    const JsonNode pattern = node["pattern"];
    if (options_.tuned) {
      if (behavior == SplitBehavior::kIsolated && !invert && ends_known_chain(pattern)) {
        stages_.resize(stages_.size() + 1 - known_chain().size());
        stages_.push_back({make_chain_splitter(options_.kernel)});
        return;
      }
      if (auto splitter = make_word_splitter(pattern["Regex"].string_or(""), behavior, invert,
                                             options_.kernel)) {
        stages_.push_back({std::move(splitter)});
        return;
      }
    }
    const bool at_spaces = !invert && pattern["String"].string_or("") == " ";
    stages_.push_back({make_split(read_pattern(pattern, options_), behavior, invert),
                       at_spaces ? Role::kSplitAtSpaces : Role::kSplit});
  }

  [[nodiscard]] PreTokenizerPtr read_simple_splitter(const JsonNode& node,
                                                     const std::string& type) const {
    using enum SplitBehavior;
    const CodePointSet& spaces = unicode::whitespace();
    if (type == "BertPreTokenizer") {
      const CodePointSet punctuation = unicode::punctuation();
      return make_class_splitter(
          {.removed = spaces, .starts_piece = punctuation, .ends_piece = punctuation},
          options_.kernel);
    }
    if (type == "Whitespace") {
      return make_class_splitter({.removed = spaces, .kept_apart = unicode::word_characters()},
                                 options_.kernel);
    }
    if (type == "CharDelimiterSplit")
      return split_at(CodePointSet::of(node["delimiter"].character()), kRemoved);
    if (type == "Punctuation")
      return split_at(unicode::punctuation(),
                      node["behavior"] ? read_behavior(node["behavior"]) : kIsolated);
    if (type == "Digits")
      return split_at(unicode::numeric(),
                      node["individual_digits"].boolean() ? kIsolated : kContiguous);
    if (type == "UnicodeScripts") return make_unicode_scripts();
    if (type != "FixedLength") refuse_type(node, type);
    const std::size_t length = node["length"] ? node["length"].whole_number() : 5;
    if (length == 0) node["length"].fail("must be 1 or more");
    return make_fixed_length(length);
  }

  // Each of the characters is a delimiter.
  [[nodiscard]] PreTokenizerPtr split_at(const CodePointSet& characters,
                                         SplitBehavior behavior) const {
    if (!options_.tuned)
      return make_split(make_run_pattern({characters}, options_.kernel), behavior, false);
    using enum SplitBehavior;
    CharacterClasses classes;
    if (behavior == kRemoved) classes.removed = characters;
    if (behavior == kContiguous) classes.kept_apart = characters;
    if (behavior == kIsolated || behavior == kMergedWithNext) classes.starts_piece = characters;
    if (behavior == kIsolated || behavior == kMergedWithPrevious) classes.ends_piece = characters;
    return make_class_splitter(classes, options_.kernel);
  }

  const PreTokenizerOverrides& overrides_;
  const LoadOptions& options_;
  std::vector<Stage> stages_;
  std::vector<std::string> chain_;  // The regexes of the stages that end at chain_end_.
  std::size_t chain_end_ = 0;
};

}  // namespace

std::vector<Stage> read_pre_tokenizer(const JsonNode& node, const PreTokenizerOverrides& overrides,
                                      const LoadOptions& options) {
  StageReader reader(overrides, options);
  if (node) reader.read(node, true);
  return reader.take();
}

}  // namespace tokserve

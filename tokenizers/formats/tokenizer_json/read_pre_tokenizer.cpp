#include "tokenizers/formats/tokenizer_json/components.hpp"

namespace tokserve::tokenizers {
namespace {

SplitBehavior read_behavior(const JsonNode& node) {
  using enum SplitBehavior;
  if (!node) return kIsolated;
  return node.one_of<SplitBehavior>({{"Removed", kRemoved},
                                     {"Isolated", kIsolated},
                                     {"MergedWithPrevious", kMergedWithPrevious},
                                     {"MergedWithNext", kMergedWithNext},
                                     {"Contiguous", kContiguous}});
}

spec::PreTokenizer read_pre_tokenizer_step(const JsonNode& node, const std::string& type) {
  if (type == "ByteLevel")
    return spec::ByteLevel{node["add_prefix_space"].boolean(), node["use_regex"].boolean_or(true)};
  if (type == "Metaspace") {
    spec::Metaspace metaspace = read_metaspace(node);
    metaspace.split = node["split"].boolean_or(true);
    return metaspace;
  }
  if (type == "Split") {
    const SplitBehavior behavior = read_behavior(node["behavior"]);
    const bool invert = node["invert"].boolean_or(false);
    return spec::Split{read_pattern(node["pattern"]), behavior, invert};
  }
  if (type == "BertPreTokenizer") return spec::BertPreTokenizer{};
  if (type == "Whitespace") return spec::Whitespace{};
  if (type == "WhitespaceSplit") return spec::WhitespaceSplit{};
  if (type == "CharDelimiterSplit") return spec::CharDelimiterSplit{node["delimiter"].character()};
  if (type == "Punctuation") return spec::Punctuation{read_behavior(node["behavior"])};
  if (type == "Digits") return spec::Digits{node["individual_digits"].boolean()};
  if (type == "UnicodeScripts") return spec::UnicodeScripts{};
  if (type != "FixedLength") refuse_type(node, type);
  const JsonNode length = node["length"];
  if (!length) return spec::FixedLength{};
  if (length.whole_number() == 0) length.fail("must be 1 or more");
  return spec::FixedLength{length.whole_number()};
}

}  // namespace

spec::Steps<spec::PreTokenizer> read_pre_tokenizer(const JsonNode& node) {
  return read_steps(node, "pretokenizers", {}, read_pre_tokenizer_step);
}

}  // namespace tokserve::tokenizers

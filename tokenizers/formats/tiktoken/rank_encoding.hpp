#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/formats/tiktoken/ranked_bpe.hpp"
#include "tokenizers/spec.hpp"

// What rank files and tekken.json share: both are run by tiktoken.
namespace tokserve::tokenizers {

using SpecialTokenIds = std::vector<std::pair<std::string, TokenId>>;

// What a maker's code adds to the ranked tokens.
struct RankEncoding {
  std::string pattern = {};  // In fancy-regex's syntax. What it does not match is dropped.
  SpecialTokenIds special_tokens = {};
  // Those that are no special token are ignored. The bos_token is put before each text.
  std::vector<ModelConfig::NamedToken> named_tokens = {};
  bool parses_special_tokens = false;  // Whether a text that spells one gets it, by default.
  bool normalizes = false;             // With Python's NFC, before it looks for special tokens.
  TextLimits text_limits = {};
};

// `pattern_place` says where the pattern is from, for messages. Throws LoadError.
[[nodiscard]] TokenizerSpec spec_of_ranks(const RankedTokens& tokens, const RankEncoding& encoding,
                                          std::string pattern_place);

// The makers' code reads no config files. This keeps of them what changes no token: the chat
// template, the named tokens, the length and the sides.
void keep_config_of_ranks(ModelFiles& files);

}  // namespace tokserve::tokenizers

#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "base/string_list.hpp"
#include "tokenizers/models/bpe.hpp"

namespace tokserve::tokenizers {

// The tokens of tiktoken's BPE, in which two neighbours merge if they spell a token, and the lowest
// id goes first. The ids rise, and may have gaps.
struct RankedTokens {
  // Finding a token's merge is quadratic in its size. Those of the known files have up to 128.
  static constexpr std::size_t kMostTokenBytes = 4096;

  StringList bytes;
  std::vector<TokenId> ids;

  void add(std::string_view token, TokenId id) {
    bytes.push_back(token);
    ids.push_back(id);
  }
  [[nodiscard]] std::size_t size() const noexcept { return ids.size(); }
};

// A byte-level BPE with a list of merges, which gives the same tokens on every word.
//
// No merge crosses the ends of a token before that is made. So in any word a token is made as it is
// from its own bytes alone, by the same last merge, and the list needs only that one.
//
// Throws LoadError if a token is there twice or is too long, or if a byte has none.
[[nodiscard]] BpeDefinition bpe_of_ranks(const RankedTokens& tokens);

}  // namespace tokserve::tokenizers

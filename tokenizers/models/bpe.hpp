#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tokenizers/models/model.hpp"
#include "tokenizers/support/pair_ranks.hpp"
#include "tokenizers/unicode/code_point_map.hpp"

namespace tokserve::tokenizers {

struct BpeDefinition {
  Vocabulary vocabulary;
  std::vector<Merge> merges;
  std::optional<std::string> unknown;
  std::string continuing_prefix;
  std::string end_of_word_suffix;
  bool fuse_unknown = false;
  bool byte_fallback = false;
  bool ignore_merges = false;  // A word that is in the vocabulary is one token.
  // With no unknown token, a character that the vocabulary lacks is dropped. If that comes after
  // merging, it keeps its neighbours apart.
  bool drops_after_merging = false;

  [[nodiscard]] bool has_affixes() const noexcept {
    return !continuing_prefix.empty() || !end_of_word_suffix.empty();
  }
};

// It takes any definition. byte_bpe.hpp and spaced_bpe.hpp have faster ones for the usual kinds.
[[nodiscard]] ModelPtr make_bpe(BpeDefinition definition);
[[nodiscard]] ModelPtr restore_bpe(Vocabulary vocabulary, TableReader& in);

// Whether every character is a token or falls back to bytes, so that none is unknown.
[[nodiscard]] bool falls_back_for_all(const BpeDefinition& bpe);
// Whether each token that merges stands for just the text that it is spelled as.
[[nodiscard]] bool merges_follow_the_text(const BpeDefinition& bpe);

// The tokens that are one character each. All other characters have kNoToken.
[[nodiscard]] CodePointMap<TokenId> ids_of_characters(const Vocabulary& vocabulary);

}  // namespace tokserve::tokenizers

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tokenizers/models/merges.hpp"
#include "tokenizers/models/model.hpp"

namespace tokserve {

struct BpeDefinition {
  Vocabulary vocabulary;
  std::vector<Merge> merges;
  std::optional<std::string> unknown;
  std::string continuing_prefix;
  std::string end_of_word_suffix;
  bool fuse_unknown = false;
  bool byte_fallback = false;
  bool ignore_merges = false;  // A word that is in the vocabulary is one token.

  [[nodiscard]] bool has_affixes() const noexcept {
    return !continuing_prefix.empty() || !end_of_word_suffix.empty();
  }
};

[[nodiscard]] ModelPtr make_bpe(BpeDefinition definition);

// Whether make_byte_bpe() can take the definition.
[[nodiscard]] bool can_take_bytes(const BpeDefinition& definition);
// Gives for a word what make_bpe() would for the word spelled in the byte-level alphabet.
[[nodiscard]] ModelPtr make_byte_bpe(BpeDefinition definition);

}  // namespace tokserve

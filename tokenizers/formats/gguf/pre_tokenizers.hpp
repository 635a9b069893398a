#pragma once

#include <string_view>
#include <vector>

#include "tokenizers/spec.hpp"

namespace tokserve::tokenizers::gguf {

// What a BPE vocabulary's tokenizer.ggml.pre stands for. The file has only the name.
struct PreTokenizerType {
  enum Trait : unsigned {
    kCleansSpaces = 1U << 0U,  // In decoding.
    kIgnoresMerges = 1U << 1U,
    kAddsBos = 1U << 2U,  // This and the next, unless the file says otherwise.
    kAddsSep = 1U << 3U,
    kHasNoDefaultBos = 1U << 4U,
    kMarksSpaces = 1U << 5U,  // Tokens are spelled with ▁, and not in the byte-level alphabet.
    kIsGemma = 1U << 6U,      // It always adds BOS, and never splits a token of newlines.
  };

  std::vector<spec::Split> splits;
  unsigned traits = 0;

  [[nodiscard]] bool has(Trait trait) const noexcept { return (traits & trait) != 0; }
};

// Throws LoadError for a name that is not known here.
[[nodiscard]] PreTokenizerType find_pre_tokenizer(std::string_view name);

}  // namespace tokserve::tokenizers::gguf
